package dev.cubby.kubernetes.disk;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.kubernetes.layer.Layer;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot, or a disk as it was last saved.
 *
 * @param layer null if it is empty
 */
public record Saved(ImageDigest image, @Nullable Layer layer) {
  public long bytes() {
    return layer == null ? 0 : layer.plainBytes();
  }

  @Nullable BlobId blob() {
    return layer == null ? null : layer.blob();
  }
}
