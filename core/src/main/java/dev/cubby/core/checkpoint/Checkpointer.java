package dev.cubby.core.checkpoint;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.PerSandbox;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.core.sandbox.DiskTable;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.snapshot.NewSnapshot;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.FileChanges;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes the checkpoint that each ended step is due, beside its caller's path. */
public final class Checkpointer {

  private static final FileChanges NOTHING = new FileChanges(List.of(), List.of(), List.of(), 0);

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final SnapshotKeeper keeper;
  private final PerSandbox turns;

  public Checkpointer(Context context, Machine machine, SnapshotKeeper keeper) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.keeper = keeper;
    this.turns =
        new PerSandbox(
            context, StepDisks.DUE, db -> StepDisks.owed(db, context.holder()), this::catchUp);
  }

  /** Waits a while for checkpoints to fall due, and begins them. For one thread. */
  public void run() {
    turns.run();
  }

  /** Steps that ended together share one checkpoint. */
  private void catchUp(SandboxId id) {
    SandboxRow sandbox = store.read(db -> SandboxTable.find(db, id)).orElseThrow();
    List<StepDisks.Due> steps = store.read(db -> StepDisks.due(db, id));
    if (steps.isEmpty()) {
      return;
    }
    if (sandbox.isOver() || !sandbox.disk().made()) {
      store.change(db -> StepDisks.skipAll(db, id));
      return;
    }
    NewSnapshot order =
        new NewSnapshot(
            sandbox.project(),
            SnapshotRow.Kind.AUTOMATIC,
            null,
            sandbox.image(),
            new NewSnapshot.Origin(id, steps.getLast().step(), sandbox.disk().id(), null));
    SnapshotId snapshot =
        store.write(db -> SnapshotTable.insert(db, order, context.holder(), context.now())).id();
    try {
      Snapshots.Outcome outcome =
          machine.snapshots().checkpoint(snapshot, sandbox.disk().id(), sandbox.disk().last());
      store.change(db -> conclude(db, sandbox, steps, snapshot, outcome));
      context.hints().changed(StepDisks.COMPARING);
    } catch (RuntimeException e) {
      // Trying again would hold up every later step, and the disk would have moved on.
      keeper.discard(snapshot);
      String why = e instanceof CubbyException ? e.getMessage() : "The server's log has the cause.";
      store.settle(db -> skip(db, id, steps, "The last step got no checkpoint. " + why));
      if (!(e instanceof CubbyException)) {
        throw e;
      }
    } finally {
      context.hints().changed(snapshot);
    }
  }

  private void conclude(
      Sql db,
      SandboxRow sandbox,
      List<StepDisks.Due> steps,
      SnapshotId snapshot,
      Snapshots.Outcome outcome) {
    DiskTable.setNote(db, sandbox.id(), null);
    switch (outcome) {
      case TAKEN -> {
        SnapshotTable.markReady(db, snapshot);
        DiskTable.setLast(db, sandbox, snapshot);
        record(db, sandbox, steps, snapshot);
      }
      case UNCHANGED -> {
        SnapshotTable.forget(db, snapshot);
        record(db, sandbox, steps, sandbox.disk().last());
      }
      case COSTLY -> {
        SnapshotTable.forget(db, snapshot);
        skip(
            db,
            sandbox.id(),
            steps,
            "The last step got no checkpoint: this machine copies files to take one, and the disk"
                + " has too much to copy quickly. Save one when you need it.");
      }
    }
  }

  private void record(
      Sql db, SandboxRow sandbox, List<StepDisks.Due> steps, @Nullable SnapshotId after) {
    SnapshotId before = sandbox.disk().last();
    StepDisks.Due last = steps.getLast();
    if (last.hadEarly() && last.followed() && !last.running() && !Objects.equals(before, after)) {
      recordFinish(db, sandbox, last.step(), after);
    }
    if (steps.getFirst().step().ordinal() == 1) {
      DiskTable.setBase(db, sandbox.id(), after);
    }
    for (StepDisks.Due due : steps) {
      StepTable.Added step = due.step();
      if (due.running()) {
        StepDisks.recordEarly(db, step.id(), before, after);
      } else if (due.hadEarly()) {
        if (due.followed()) { // Rewinding to it must still undo the steps that followed.
          StepDisks.skip(db, step.id());
        } else {
          StepDisks.record(db, step.id(), after, isAlone(db, sandbox, steps));
        }
        StepDisks.compareWith(db, step.id(), due.before());
      } else if (Objects.equals(before, after)) {
        StepDisks.record(db, step.id(), after, !due.followed());
        StepDisks.setChanges(db, step.id(), NOTHING);
      } else {
        StepDisks.record(db, step.id(), after, isAlone(db, sandbox, steps));
        // A workspace's start found its files; it did not change them.
        if (due.equals(steps.getLast()) && step.ordinal() > 1) {
          StepDisks.compareWith(db, step.id(), before);
        }
      }
    }
  }

  /** What a long command wrote after the steps that followed it needs a step to be rewound to. */
  private void recordFinish(
      Sql db, SandboxRow sandbox, StepTable.Added of, @Nullable SnapshotId after) {
    NewStep finish =
        NewStep.done(
            NewStep.Kind.FINISH, NewStep.CUBBY, "The end of " + StepTable.summary(db, of.id()));
    StepTable.Added step = StepTable.add(db, sandbox.id(), finish, context.now());
    StepDisks.record(db, step.id(), after, !StepDisks.isOverlapped(db, sandbox.id(), step));
    StepDisks.compareWith(db, step.id(), sandbox.disk().last());
    if (after != null) {
      SnapshotTable.setStep(db, after, step.id());
    }
  }

  private static boolean isAlone(Sql db, SandboxRow sandbox, List<StepDisks.Due> steps) {
    StepTable.Added step = steps.getFirst().step();
    return steps.size() == 1
        && !StepDisks.isOverlapped(db, sandbox.id(), step)
        && !StepDisks.followsGap(db, sandbox.id(), step);
  }

  private static void skip(Sql db, SandboxId sandbox, List<StepDisks.Due> steps, String why) {
    DiskTable.setNote(db, sandbox, why); // First: a rewind locks the sandbox before its steps too.
    for (StepDisks.Due due : steps) {
      if (due.running()) {
        StepDisks.setReturned(db, due.step().id(), false);
      } else {
        StepDisks.skip(db, due.step().id());
      }
    }
  }
}
