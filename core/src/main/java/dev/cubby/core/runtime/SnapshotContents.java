package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what snapshots hold, as a sandbox would see it, and turns them to and from their portable
 * form: one OCI layer over their image, with the ids that a sandbox sees. Fails like {@link
 * Snapshots}, and with {@code NOT_FOUND} for a snapshot or image that is not there.
 */
public interface SnapshotContents {
  /**
   * What differs between two snapshots of one image. They need not be related, and either may be
   * the later one.
   *
   * @param from null for an empty disk
   * @param maxPaths how many changes to list, up to 10,000 or 1 MiB of paths; all are counted
   * @param maxTextBytes how much text to return with them in all, up to 4 MiB
   * @throws CubbyException {@code INVALID} if their images differ, {@code TOO_LARGE} if it takes
   *     minutes
   */
  @Slow
  Changes changes(@Nullable SnapshotId from, SnapshotId to, int maxPaths, int maxTextBytes);

  /**
   * Writes the snapshot as a plain tar layer, and leaves the stream open. A snapshot and all its
   * copies, imported ones included, give the same bytes. After a failure, discard what was written.
   *
   * @return a sentence for each kind of thing that a layer cannot hold, and so was left out
   * @throws CubbyException {@code TOO_LARGE} if it has more entries than an import accepts
   */
  @Slow(minutes = Slow.COPYING)
  List<String> exportLayer(SnapshotId id, OutputStream layer) throws IOException;

  /**
   * Makes a snapshot from a layer (plain, gzip or zstd) over an image, and leaves the stream open.
   * Does nothing if the snapshot exists.
   *
   * @throws CubbyException {@code INVALID} for a layer that is damaged or leaves its root, {@code
   *     TOO_LARGE} for one that unpacks to more than {@code maxBytes}; nothing is left behind
   */
  @Slow(minutes = Slow.COPYING)
  void importLayer(SnapshotId id, ImageDigest image, long maxBytes, InputStream layer)
      throws IOException;
}
