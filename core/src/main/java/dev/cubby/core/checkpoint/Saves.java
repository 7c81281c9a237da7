package dev.cubby.core.checkpoint;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Futures;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.DiskTable;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.snapshot.NamedSnapshots;
import dev.cubby.core.snapshot.NewSnapshot;
import dev.cubby.core.snapshot.SnapshotCollector;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SaveResult;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Takes the checkpoints that callers ask for, each as a step. */
final class Saves {
  private final Context context;
  private final Store store;
  private final Machine machine;
  private final SnapshotKeeper keeper;
  private final SnapshotCollector collector;
  private final NamedSnapshots named;

  Saves(Context context, Machine machine, SnapshotKeeper keeper, SnapshotCollector collector) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.keeper = keeper;
    this.collector = collector;
    this.named = new NamedSnapshots(context);
  }

  SaveResult save(Caller caller, SandboxRow sandbox, @Nullable String name, Duration wait) {
    if (!sandbox.disk().made()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Sandbox %s has no disk yet, since its last start failed.".formatted(sandbox.id()),
          "Wake it, then save.");
    }
    Optional<SnapshotRow> repeated =
        Optional.ofNullable(name).flatMap(taken -> store.read(db -> justSaved(db, sandbox, taken)));
    SnapshotRow snapshot =
        repeated.orElseGet(() ->
            take(
                caller,
                sandbox,
                NewStep.Kind.SAVE,
                name == null ? "Save a checkpoint" : "Save as " + name,
                name,
                wait));
    return result(snapshot);
  }

  /** Null for the empty disk. */
  @Nullable SnapshotId forFork(Caller caller, SandboxRow sandbox, Duration wait) {
    return sandbox.disk().made()
        ? take(caller, sandbox, NewStep.Kind.FORK, "Fork", null, wait).id()
        : sandbox.disk().last();
  }

  SaveResult name(Caller caller, SnapshotId id, String name) {
    keeper.awaitReady(id);
    SnapshotRow snapshot =
        store.write(db -> {
          SnapshotTable.hold(db, id);
          String has = SnapshotTable.find(db, id).orElseThrow().name();
          if (has == null) {
            named.requireRoom(db, caller.project(), name);
            SnapshotTable.setName(db, id, name);
          } else if (!has.equals(name)) {
            throw new CubbyException(
                ErrorCode.CONFLICT,
                "That checkpoint is already named \"%s\".".formatted(has),
                "Use that name.");
          }
          return SnapshotTable.find(db, id).orElseThrow();
        });
    context.background().execute(collector::measure);
    return result(snapshot);
  }

  /** The snapshot of this name, if nothing can have changed this disk since it was saved. */
  private static Optional<SnapshotRow> justSaved(Sql db, SandboxRow sandbox, String name) {
    StepId latest = StepDisks.latest(db, sandbox.id(), Long.MAX_VALUE).orElseThrow().step();
    return SnapshotTable.find(db, sandbox.project(), name)
        .filter(snapshot -> latest.equals(snapshot.step()))
        .filter(snapshot ->
            snapshot.state() == SnapshotRow.State.TAKING || !StepDisks.hasRunSince(db, latest));
  }

  /** Returns once the snapshot is ready or {@code wait} is over; the copy then goes on. */
  private SnapshotRow take(
      Caller caller,
      SandboxRow sandbox,
      NewStep.Kind kind,
      String summary,
      @Nullable String name,
      Duration wait) {
    Begun begun =
        store.write(
            db -> begin(db, caller, sandbox, NewStep.begun(kind, caller.name(), summary), name));
    CompletableFuture<Void> copy =
        CompletableFuture.runAsync(() -> copy(sandbox, begun), context.background());
    Futures.await(copy, wait);
    SnapshotId id = begun.snapshot();
    // The copy may have failed just after the wait.
    return store.read(db -> SnapshotTable.find(db, id)).orElseThrow(() -> SnapshotTable.failed(id));
  }

  private record Begun(StepTable.Added step, SnapshotId snapshot, boolean isNamed) {}

  private Begun begin(
      Sql db, Caller caller, SandboxRow sandbox, NewStep what, @Nullable String name) {
    if (name != null) {
      named.requireRoom(db, caller.project(), name);
    }
    SandboxTable.touch(db, sandbox.id(), context.now());
    StepTable.Added step = StepTable.add(db, sandbox.id(), what, context.now());
    StepDisks.skip(db, step.id());
    NewSnapshot order =
        new NewSnapshot(
            sandbox.project(),
            SnapshotRow.Kind.SAVED,
            name,
            sandbox.image(),
            new NewSnapshot.Origin(sandbox.id(), step, sandbox.disk().id(), null));
    return new Begun(
        step, SnapshotTable.insert(db, order, context.holder(), context.now()).id(), name != null);
  }

  private void copy(SandboxRow sandbox, Begun begun) {
    StepId step = begun.step().id();
    try {
      keeper.make(
          begun.snapshot(),
          id -> {
            machine.snapshots().take(id, sandbox.disk().id(), sandbox.disk().last());
            return id;
          });
      store.change(db -> {
        StepTable.finish(db, step, true);
        StepDisks.record(
            db, step, begun.snapshot(), !StepDisks.isOverlapped(db, sandbox.id(), begun.step()));
        StepDisks.compareWith(db, step, sandbox.disk().last());
        DiskTable.setLast(db, sandbox, begun.snapshot());
      });
    } catch (RuntimeException e) {
      store.settle(db -> StepTable.finish(db, step, false));
      throw e;
    }
    // The comparer finds it within a second. Sooner, it would slow the forks that are starting.
    if (begun.isNamed()) {
      context.background().execute(collector::measure);
    }
  }

  private static SaveResult result(SnapshotRow snapshot) {
    return new SaveResult(
        snapshot.id().value(),
        snapshot.name(),
        snapshot.state() == SnapshotRow.State.READY,
        snapshot.step() == null ? null : snapshot.step().value());
  }
}
