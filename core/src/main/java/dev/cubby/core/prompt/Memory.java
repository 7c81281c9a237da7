package dev.cubby.core.prompt;

import dev.cubby.core.call.Context;
import dev.cubby.core.checkpoint.Checkpoints;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.project.AgentHome;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Admission;
import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Scope;
import java.util.Optional;

/**
 * The snapshot from which an agent's next sandbox starts. Its name moves on with each good turn.
 */
final class Memory {
  static final String NAME = AgentHome.SNAPSHOT;

  private final Context context;
  private final Checkpoints checkpoints;
  private final SnapshotKeeper keeper;

  Memory(Context context, Checkpoints checkpoints, SnapshotKeeper keeper) {
    this.context = context;
    this.checkpoints = checkpoints;
    this.keeper = keeper;
  }

  static Optional<SnapshotId> latest(Sql db, ProjectId project) {
    return SnapshotTable.find(db, project, NAME).map(SnapshotRow::id);
  }

  /** Its files go once no unfinished sandbox needs them. */
  static void forget(Sql db, ProjectId project) {
    latest(db, project).ifPresent(old -> SnapshotTable.setName(db, old, null));
  }

  /** If this throws, the name stays where it was. */
  void keep(PromptRow prompt) {
    Caller cubby = new Caller(prompt.project(), NewStep.CUBBY, Scope.WRITE, null);
    SnapshotId taken =
        new SnapshotId(
            checkpoints
                .save(cubby, prompt.sandbox().value(), new SaveRequest(null, null, null))
                .checkpoint());
    keeper.awaitReady(taken);
    context
        .store()
        .change(db -> {
          Admission.lock(db);
          SnapshotTable.hold(db, taken);
          if (SnapshotTable.find(db, taken).orElseThrow().state() != SnapshotRow.State.READY) {
            throw new CubbyException(
                ErrorCode.UNAVAILABLE,
                "The copy took too long.",
                "Have the agent keep fewer files.");
          }
          if (PromptTable.setSnapshot(db, prompt, taken)) {
            forget(db, prompt.project());
            new NamedSnapshots(context).requireRoom(db, prompt.project(), NAME);
            SnapshotTable.setName(db, taken, NAME);
          }
        });
  }
}
