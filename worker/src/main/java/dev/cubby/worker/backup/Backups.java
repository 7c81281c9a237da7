package dev.cubby.worker.backup;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Slow;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the worker gives to {@code cubby backup}. Each export writes a plain layer, leaves the
 * stream open, and returns a sentence for each kind of thing that a layer cannot hold.
 */
public interface Backups {
  /** All that the machine keeps. */
  @Slow
  Inventory inventory() throws IOException;

  /** Over its base, if its label names one that is here. */
  @Slow(minutes = Slow.COPYING)
  List<String> exportImage(ImageDigest image, @Nullable ImageDigest base, OutputStream layer)
      throws IOException;

  /** Over {@code base}, a snapshot of the same image, or else over the image. */
  @Slow(minutes = Slow.COPYING)
  List<String> exportSnapshot(SnapshotId id, @Nullable SnapshotId base, OutputStream layer)
      throws IOException;

  /** Likewise, as the disk is now. One at a time. */
  @Slow(minutes = Slow.COPYING)
  List<String> exportDisk(DiskId id, @Nullable SnapshotId base, OutputStream layer)
      throws IOException;
}
