package dev.cubby.core.runtime;

import dev.cubby.core.id.DiskId;
import java.util.Set;

/** Keeps what sandboxes have changed over their images. Fails like {@link SandboxRuntime}. */
public interface Disks {
  Set<DiskId> list();

  /**
   * The space that a disk takes, or 0 if there is none. This may walk it: keep it off hot paths.
   */
  long usedBytes(DiskId id);

  /**
   * Deletes a disk; its space may come back later. Does nothing if there is none.
   *
   * @throws CubbyException {@code CONFLICT} while a sandbox runs on it
   */
  void delete(DiskId id);
}
