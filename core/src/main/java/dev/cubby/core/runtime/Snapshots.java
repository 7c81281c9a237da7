package dev.cubby.core.runtime;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps immutable copies of disks. A snapshot pins its image, and needs neither its disk nor any
 * other snapshot. It appears whole or not at all, also after a crash. Safe for many threads. Fails
 * like {@link SandboxRuntime}, and with {@code NO_CAPACITY} when the host is nearly full.
 */
public interface Snapshots {
  /** What became of a checkpoint. */
  enum Outcome {
    TAKEN,
    UNCHANGED,
    /** This driver would have to copy too much. */
    COSTLY
  }

  /**
   * Copies a disk, in use or not, with every write that was complete when the call began. The copy
   * survives a power cut. Does nothing if the snapshot exists.
   *
   * @param previous a snapshot that the disk is probably much like; it may be gone
   * @throws CubbyException {@code NOT_FOUND} if there is no such disk
   */
  @Slow(minutes = Slow.COPYING)
  void take(SnapshotId id, DiskId disk, @Nullable SnapshotId previous);

  /**
   * As {@link #take}, for a disk that has gone back to how it was last saved, which that refuses.
   */
  @Slow(minutes = Slow.COPYING)
  default void salvage(SnapshotId id, DiskId disk) {
    take(id, disk, null);
  }

  /**
   * As {@link #take}, but only if that is cheap and the disk's files differ from {@code previous}.
   * Mounting a disk or reading its files is no change.
   *
   * @param previous the last snapshot taken of this disk or restored to it; null for an empty disk.
   *     If it is gone, the disk counts as changed.
   */
  @Slow
  Outcome checkpoint(SnapshotId id, DiskId disk, @Nullable SnapshotId previous);

  /**
   * Makes a new disk that holds what the snapshot does. Does nothing if the disk exists.
   *
   * @throws CubbyException {@code NOT_FOUND} if there is no such snapshot
   */
  @Slow(minutes = Slow.COPYING)
  void restore(SnapshotId id, DiskId disk);

  Set<SnapshotId> list();

  /** The space that its files take, shared or not; 0 if there is none. This may walk it. */
  @Slow
  long usedBytes(SnapshotId id);

  /** Its space may come back later. Does nothing if there is none. */
  @Slow
  void delete(SnapshotId id);
}
