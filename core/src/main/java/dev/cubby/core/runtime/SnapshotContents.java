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
   * What differs between two snapshots of one image.
   *
   * @param from null for an empty disk
   * @param maxPaths how many changes to list; all are counted
   * @param maxTextBytes how much text to return with them, in all
   */
  @Slow
  Changes changes(@Nullable SnapshotId from, SnapshotId to, int maxPaths, int maxTextBytes);

  /**
   * Writes the snapshot as a plain tar layer. The same content always gives the same bytes.
   *
   * @return a sentence for each kind of thing that a layer cannot hold, and so was left out
   */
  @Slow(minutes = Slow.COPYING)
  List<String> exportLayer(SnapshotId id, OutputStream layer) throws IOException;

  /**
   * Makes a snapshot from a layer (plain, gzip or zstd) over an image.
   *
   * @throws CubbyException {@code INVALID} for a layer that is damaged or leaves its root, {@code
   *     TOO_LARGE} for one that unpacks to more than {@code maxBytes}; nothing is left behind
   */
  @Slow(minutes = Slow.COPYING)
  void importLayer(SnapshotId id, ImageDigest image, long maxBytes, InputStream layer)
      throws IOException;
}
