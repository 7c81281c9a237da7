package dev.cubby.core.workspace;

import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.runtime.Image;
import dev.cubby.sdk.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A workspace as stored.
 *
 * @param disk while it is being restored, the one that is being made
 * @param archive while it is being archived, the one that is being written
 * @param image null until a sandbox has run in it; it then has a disk or an archive
 * @param move counts the attempts to archive or restore it
 * @param failure why the last of them failed
 * @param leftOut what its archive could not hold
 */
record WorkspaceRow(
    WorkspaceId id,
    ProjectId project,
    @Nullable String name,
    State state,
    @Nullable SandboxId heldBy,
    @Nullable DiskId disk,
    @Nullable BlobId archive,
    @Nullable String archiveSha256,
    @Nullable Long bytes,
    @Nullable Image image,
    long move,
    @Nullable Problem failure,
    @Nullable String leftOut,
    Instant createdAt,
    Instant releasedAt) {
  /** Each is recorded before the machine is asked to act. */
  enum State {
    PRESENT,
    ARCHIVING,
    ARCHIVED,
    RESTORING
  }

  boolean isMoving() {
    return state == State.ARCHIVING || state == State.RESTORING;
  }
}
