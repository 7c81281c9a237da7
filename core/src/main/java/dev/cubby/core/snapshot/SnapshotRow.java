package dev.cubby.core.snapshot;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.runtime.Image;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as stored.
 *
 * @param disk what it is being taken of; null once it is ready
 * @param leftEpoch set if its sandbox has left that disk, so that it can be taken at any time
 */
public record SnapshotRow(
    SnapshotId id,
    @Nullable String name,
    State state,
    @Nullable SandboxId sandbox,
    @Nullable StepId step,
    Image image,
    @Nullable DiskId disk,
    @Nullable Long leftEpoch) {

  /** Why it was taken. */
  public enum Kind {
    AUTOMATIC,
    SAVED,
    /** Needed only while one call lasts. */
    SCRATCH
  }

  /** Each is recorded before the machine is asked to act. */
  public enum State {
    TAKING,
    READY,
    DELETING
  }
}
