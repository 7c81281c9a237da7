package dev.cubby.core.snapshot;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.step.StepTable;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot to record before it is made.
 *
 * @param origin null if it is no sandbox's
 */
public record NewSnapshot(
    ProjectId project,
    SnapshotRow.Kind kind,
    @Nullable String name,
    Image image,
    @Nullable Origin origin) {

  /** The disk and step of a checkpoint; see {@link SnapshotRow#leftEpoch}. */
  public record Origin(
      SandboxId sandbox, StepTable.Added step, DiskId disk, @Nullable Long leftEpoch) {}
}
