package dev.cubby.core.runtime;

import java.util.Set;
import java.util.function.Supplier;

/**
 * What runs sandboxes and keeps their disks, snapshots and images.
 *
 * @param limitations answers at once
 */
public record Machine(
    SandboxRuntime runtime,
    Disks disks,
    Snapshots snapshots,
    SnapshotContents contents,
    Images images,
    Supplier<Set<Limitation>> limitations) {

  public boolean has(Limitation limitation) {
    return limitations.get().contains(limitation);
  }
}
