package dev.cubby.worker.disk;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Snapshots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The snapshots of this machine's disks. */
public final class LocalSnapshots implements Snapshots {
  /** A snapshot's changes over its image, as the upper folder of an overlay. Never write to it. */
  public record Stored(Path upper, ImageDigest image) {}

  /** Fills the empty upper folder of a new snapshot. */
  public interface Filler {
    void fill(Path upper) throws IOException;
  }

  /** The folders that lie under each disk of an image, topmost first. */
  public List<Path> lowerLayers(ImageDigest image) throws IOException {
    throw new UnsupportedOperationException();
  }

  /** Throws {@code NOT_FOUND} if there is none. */
  public Stored find(SnapshotId id) throws IOException {
    throw new UnsupportedOperationException();
  }

  /** Makes a snapshot that came from no disk. If {@code filler} fails, nothing is left. */
  public void create(SnapshotId id, ImageDigest image, Filler filler) throws IOException {
    throw new UnsupportedOperationException();
  }

  @Override
  public void take(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Outcome checkpoint(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    return Outcome.COSTLY;
  }

  @Override
  public void restore(SnapshotId id, DiskId disk) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Set<SnapshotId> list() {
    return Set.of();
  }

  @Override
  public long usedBytes(SnapshotId id) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void delete(SnapshotId id) {}
}
