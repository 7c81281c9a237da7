package dev.cubby.core.runtime;

import dev.cubby.core.id.DiskId;
import java.util.Set;

/** Keeps what sandboxes have changed over their images. Fails like {@link SandboxRuntime}. */
public interface Disks {
  Storage storage();

  Set<DiskId> list();

  default boolean exists(DiskId id) {
    return list().contains(id);
  }

  /**
   * The space that a disk's present files take, or 0 if there is none. What only snapshots hold
   * does not count, here or against a hard quota. This may walk it: keep it off hot paths.
   */
  @Slow
  long usedBytes(DiskId id);

  /**
   * Deletes a disk, and none of its snapshots; its space may come back later. Does nothing if there
   * is none.
   *
   * @throws CubbyException {@code CONFLICT} while a sandbox runs on it
   */
  @Slow
  void delete(DiskId id);
}
