package dev.cubby.worker.layer;

import dev.cubby.core.tar.TarEntry;
import dev.cubby.worker.linux.ConfinedTree;
import dev.cubby.worker.linux.OpenFolder;
import java.io.IOException;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Walks two trees over one image side by side, parents first and names in order, and passes over
 * what is known to be the same in both. Its memory is bounded, whatever their width and depth. It
 * needs a {@link DeepStack}.
 */
public final class Walk {

  /** Receives the paths that may differ. */
  public interface Visitor {
    /**
     * At most one of the two is null.
     *
     * @param path relative to the root
     * @return whether to go on into {@code after}, if that is a folder
     */
    boolean visit(String path, @Nullable Node before, @Nullable Node after) throws IOException;

    /** Takes the place of a visit to a path longer than {@link TarEntry#MAX_PATH_BYTES}. */
    default void tooLong(String path) {}
  }

  private static final int ROOM_BYTES = 32 << 20;
  private static final int LEAST_ROOM_BYTES = 8 << 10;

  private final LongPredicate untouched;
  private final Visitor visitor;

  /**
   * Prepares a walk.
   *
   * @param untouched whether an inode number that both upper layers have means the same content in
   *     both, down to the last file of a folder
   */
  public Walk(LongPredicate untouched, Visitor visitor) {
    this.untouched = untouched;
    this.visitor = visitor;
  }

  public Walk(Visitor visitor) {
    this(_ -> false, visitor);
  }

  /** Visits what the two folders hold, and not the folders themselves. */
  public void through(MergedFolder before, MergedFolder after) throws IOException {
    through("", before, after, ROOM_BYTES);
  }

  void through(String path, MergedFolder before, MergedFolder after, int room) throws IOException {
    boolean sameLower = before.hasLowerOf(after);
    String last = "";
    Batch batch;
    do {
      batch = new Batch(last, Math.max(room / 2, LEAST_ROOM_BYTES));
      batch.addUppers(before.upper(), after.upper());
      if (!sameLower) {
        for (OpenFolder layer : before.lower()) {
          batch.addLower(layer);
        }
        for (OpenFolder layer : after.lower()) {
          batch.addLower(layer);
        }
      }
      for (Map.Entry<String, Batch.Inodes> entry : batch.entries()) {
        last = entry.getKey();
        if (!sameLower || !entry.getValue().areOne(untouched)) {
          step(ConfinedTree.join(path, last), before, after, room - batch.bytes());
        }
      }
    } while (batch.isPartial());
  }

  private void step(String path, MergedFolder beforeParent, MergedFolder afterParent, int room)
      throws IOException {
    Node before = beforeParent.find(ConfinedTree.nameOf(path));
    Node after = afterParent.find(ConfinedTree.nameOf(path));
    if (areOne(before, after)) {
      return;
    }
    if (path.length() > TarEntry.MAX_PATH_BYTES) {
      visitor.tooLong(path);
    } else if (visitor.visit(path, before, after) && after != null && after.isFolder()) {
      try (MergedFolder was =
              before != null && before.isFolder()
                  ? beforeParent.enter(before)
                  : MergedFolder.EMPTY;
          MergedFolder is = afterParent.enter(after)) {
        through(path, was, is, room);
      }
    }
  }

  private static boolean areOne(@Nullable Node before, @Nullable Node after) {
    if (before == null || after == null) {
      return before == null && after == null;
    }
    return !after.isFolder() && before.status().inode().equals(after.status().inode());
  }
}
