package dev.cubby.core.runtime;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one tree of files differs from an earlier one. A path is modified if its type, content, link
 * target, mode, owner or extended attributes differ; times and counts of links do not matter, nor
 * does what a folder holds. A deleted folder is one change, whatever it held; in an added one, each
 * entry counts. A folder that became something else, or the reverse, is deleted and added. Paths
 * longer than 4,090 bytes are not compared.
 *
 * @param listed sorted by path. Where not all fit, those nearest the root and in {@code /workspace}
 *     are preferred.
 * @param supersededBytes about how much data the earlier snapshot holds and the later does not. A
 *     file that was modified or renamed counts in full, so it errs on the high side.
 * @param textLeftOut whether text was asked for, and that of a listed file did not fit
 */
public record Changes(
    List<Change> listed,
    long added,
    long modified,
    long deleted,
    long supersededBytes,
    boolean textLeftOut) {

  /** What happened to a path. */
  public enum Kind {
    ADDED,
    MODIFIED,
    DELETED
  }

  /**
   * One changed path.
   *
   * @param path absolute; a folder's ends in a slash. A byte that is not UTF-8 reads {@code \xff}.
   * @param before its earlier text (empty if it was added); null if that is not UTF-8 text in a
   *     regular file, or did not fit
   * @param after its later text (empty if it was deleted); null exactly when {@code before} is
   */
  public record Change(Kind kind, String path, @Nullable String before, @Nullable String after) {}
}
