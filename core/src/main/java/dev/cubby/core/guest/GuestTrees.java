package dev.cubby.core.guest;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.TreeEntry;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/**
 * Whole trees of a sandbox's files as one user sees them, with any name that Linux allows. Links
 * below the given path are never followed, and devices, FIFOs and sockets are left out. Paths and
 * failures are as in {@link GuestFiles}.
 */
public interface GuestTrees {
  /**
   * What a fingerprint found.
   *
   * @param sha256 of each file's path, content and execute bit, and each link's path and target
   * @param recent a few relative paths that were modified since the given time, files first
   */
  record Fingerprint(String sha256, List<String> recent) {}

  /**
   * Reads all that is in a folder.
   *
   * @param leftOut patterns of relative paths. Each part between slashes is a shell pattern, a part
   *     of two stars stands for any number of parts, and a final slash matches only a folder.
   * @throws CubbyException {@code TOO_LARGE} past the allowance
   */
  Fingerprint fingerprint(String folder, List<String> leftOut, Instant since, Allowance allowance);

  /**
   * Lists a folder at every depth. A name that is not UTF-8 has replacement characters.
   *
   * @param child the only one to list; empty for all
   * @param leftOut as for {@link #fingerprint}
   * @throws CubbyException {@code TOO_LARGE} past the allowance
   */
  List<TreeEntry> survey(
      String folder, String child, List<String> leftOut, boolean digests, Allowance allowance);

  /**
   * Copies a file, link or folder with modes and times, in a form that only {@link #restore} reads.
   *
   * @throws CubbyException {@code TOO_LARGE} past the allowance
   */
  void save(String path, Allowance allowance, DataOutputStream target) throws IOException;

  /**
   * Replaces what is at {@code path} with what was saved from that path, in any sandbox. It is not
   * atomic, and reads no more of {@code source} than was saved.
   */
  void restore(String path, DataInputStream source) throws IOException;

  /** Deletes a file, link or folder; does nothing if there is none. */
  void remove(String path);
}
