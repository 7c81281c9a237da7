package dev.cubby.core.checkpoint;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Finds the disk that a caller means. Null stands for the empty disk, which has no snapshot. */
final class Moments {
  private final Store store;
  private final NamedSnapshots snapshots;

  Moments(Context context) {
    this.store = context.store();
    this.snapshots = new NamedSnapshots(context);
  }

  /** {@code reference} is a checkpoint's id, a snapshot's name, or the id of a step. */
  @Nullable SnapshotId find(Caller caller, SandboxRow sandbox, String reference) {
    if (Ids.isValid(StepId.PREFIX, reference)) {
      return after(
          sandbox,
          store
              .read(db -> StepDisks.after(db, sandbox.id(), new StepId(reference)))
              .orElseThrow(() ->
                  CubbyException.notFound(
                      "Sandbox %s has no step %s.".formatted(sandbox.id(), reference),
                      "Look at its status to see its steps.")));
    }
    if (Ids.isValid(ProcessId.PREFIX, reference)) {
      throw CubbyException.invalid(
          "%s is a command's execId, not a checkpoint.".formatted(reference),
          "Pass the stepId from the same result.");
    }
    SnapshotRow snapshot = snapshots.find(caller, reference);
    if (!snapshot.image().digest().equals(sandbox.image().digest())) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The snapshot %s lies over another image (%s) than sandbox %s does."
              .formatted(reference, snapshot.image().name(), sandbox.id()),
          "Start a new sandbox from that snapshot.");
    }
    return snapshot.id();
  }

  @Nullable SnapshotId start(SandboxRow sandbox) {
    return after(sandbox, store.read(db -> StepDisks.latest(db, sandbox.id(), 1)).orElseThrow());
  }

  private @Nullable SnapshotId after(SandboxRow sandbox, StepDisks.After after) {
    if (after.open()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Step %s still runs, so there is no disk after it yet.".formatted(after.step()),
          "Choose an earlier or a later step, or wait for this one to end.");
    }
    SnapshotId snapshot = after.snapshot();
    if (!after.recorded()) {
      throw CubbyException.notFound(
          "Step %s has no checkpoint. %s"
              .formatted(after.step(), whyNone(sandbox, after.step()))
              .strip(),
          sandbox.disk().workspace() == null
              ? "List the checkpoints and choose one of those, or the first step for the sandbox as"
                  + " it started."
              : "List the checkpoints and name one of those, or save one now.");
    }
    if (snapshot != null && store.read(db -> SnapshotTable.find(db, snapshot)).isEmpty()) {
      throw SnapshotTable.gone(snapshot);
    }
    return snapshot;
  }

  /** The sandbox's note is about its last step, and says nothing of an earlier one. */
  private String whyNone(SandboxRow sandbox, StepId step) {
    boolean last =
        store
            .read(db -> StepDisks.latest(db, sandbox.id(), Long.MAX_VALUE))
            .filter(latest -> latest.step().equals(step))
            .isPresent();
    return last || !sandbox.disk().checkpoints()
        ? whyNone(sandbox)
        : "Cubby leaves one out if taking it fails or would be slow.";
  }

  static String whyNone(SandboxRow sandbox) {
    return sandbox.disk().checkpoints()
        ? requireNonNullElse(sandbox.disk().note(), "")
        : "This sandbox runs without automatic checkpoints, so it has only those that were"
            + " saved.";
  }
}
