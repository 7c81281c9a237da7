package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.snapshot.NewSnapshot;
import dev.cubby.core.snapshot.SnapshotRow;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts sandboxes on the files of a snapshot: in place of their own, or beside another's. */
public final class Branches {
  private final Context context;
  private final Lifecycle lifecycle;
  private final Waits waits;
  private final Sandboxes sandboxes;

  /**
   * A sandbox after a rewind.
   *
   * @param undo null if it had the empty disk, still unmade
   */
  public record Rewound(SandboxRow sandbox, StepId step, @Nullable SnapshotId undo) {}

  Branches(Context context, Lifecycle lifecycle, Sandboxes sandboxes) {
    this.context = context;
    this.lifecycle = lifecycle;
    this.waits = new Waits(context, lifecycle);
    this.sandboxes = sandboxes;
  }

  /**
   * Restarts a sandbox on a new disk. The disk that it leaves becomes the checkpoint that undoes
   * this, later and off the caller's path.
   *
   * @param target null for the empty disk
   */
  public Rewound rewind(
      Caller caller, SandboxId id, @Nullable SnapshotId target, String summary, Duration wait) {
    SandboxRow found = lifecycle.read(id);
    // A call that is repeated must give the same undo, not the disk that the first one made.
    Optional<Rewound> rewound =
        context
            .store()
            .read(db -> StepDisks.rewindAt(db, id, found.steps()))
            .filter(last ->
                Objects.equals(last.after(), target) && found.status() == SandboxStatus.READY)
            .map(last -> new Rewound(found, last.step(), last.before()));
    while (rewound.isEmpty()) {
      SandboxRow from = waits.awaitSettled(lifecycle.read(id), wait);
      rewound = lifecycle.restart(from, db -> record(db, caller, from, target, summary));
    }
    SandboxRow sandbox = waits.awaitArrival(rewound.get().sandbox(), wait);
    context.hints().changed(StepDisks.COMPARING);
    return new Rewound(sandbox, rewound.get().step(), rewound.get().undo());
  }

  /**
   * Starts sandboxes like {@code source}, all or none. They get what is left of its lifetime.
   *
   * @param origin null for the empty disk
   * @param asItIs whether that holds the source's present files
   * @param names one for each sandbox; an unfinished fork of that name and the same files is reused
   */
  public List<Sandbox> fork(
      Caller caller,
      SandboxRow source,
      @Nullable SnapshotId origin,
      boolean asItIs,
      List<Optional<String>> names,
      Duration wait) {
    Order.Parent parent = new Order.Parent(source.id(), asItIs ? source.steps() : 0);
    Instant expiresAt = source.isOver() ? null : source.expiresAt();
    Order.Source files =
        Order.Source.of(
            source.image(),
            origin,
            "Fork from " + requireNonNullElse(source.name(), source.id().value()));
    List<Order> orders =
        names.stream()
            .map(name ->
                new Order(
                    name.orElse(null),
                    source.goal(),
                    source.resources(),
                    source.isolation(),
                    source.rules(),
                    files,
                    parent,
                    null,
                    source.env(),
                    lifecycle.wiring().copyOf(source.id()),
                    source.disk().checkpoints(),
                    expiresAt == null ? null : Duration.between(context.now(), expiresAt),
                    source.idleTimeout(),
                    null))
            .toList();
    long deadline = System.nanoTime() + wait.toNanos();
    List<Sandbox> forks = new ArrayList<>();
    for (Births.Claim claim : lifecycle.create(caller, orders, false)) {
      SandboxRow fork =
          waits.awaitMove(claim.sandbox(), Duration.ofNanos(deadline - System.nanoTime()));
      waits.awaitServices(fork, deadline);
      forks.add(sandboxes.descriptions().view(caller, fork, claim.created()));
    }
    return forks;
  }

  /** Begins to start a sandbox with a snapshot's files, and does not wait for it. */
  public void startFrom(
      Caller caller,
      SnapshotRow snapshot,
      String goal,
      Sandbox.Resources resources,
      Isolation isolation,
      Wiring.Asked wiring) {
    Order.Source files =
        Order.Source.of(
            snapshot.image(), snapshot.id(), "Start from the snapshot " + snapshot.name());
    lifecycle.create(
        caller,
        List.of(
            new Order(
                null,
                goal,
                resources,
                isolation,
                Rules.STANDARD,
                files,
                null,
                null,
                wiring.env(),
                wiring.fitting(),
                false,
                null,
                null,
                null)),
        false);
  }

  private Rewound record(
      Sql db, Caller caller, SandboxRow from, @Nullable SnapshotId target, String summary) {
    Instant now = context.now();
    if (target != null) {
      SnapshotTable.hold(db, target);
    }
    SandboxTable.touch(db, from.id(), caller, now);
    SandboxTable.announceEnd(db, from.id(), "It was ended by a rewind.");
    StepDisks.skipAll(db, from.id());
    StepTable.Added step =
        StepTable.add(
            db, from.id(), NewStep.done(NewStep.Kind.REWIND, caller.name(), summary), now);
    NewSnapshot left =
        new NewSnapshot(
            from.project(),
            SnapshotRow.Kind.AUTOMATIC,
            null,
            from.image(),
            new NewSnapshot.Origin(from.id(), step, from.disk().id(), from.epoch()));
    SnapshotId undo =
        from.disk().made()
            ? SnapshotTable.insert(db, left, context.holder(), now).id()
            : from.disk().last();
    StepDisks.record(db, step.id(), target, true);
    StepDisks.compareWith(db, step.id(), undo);
    DiskTable.replace(db, from, target);
    return new Rewound(from, step.id(), undo);
  }
}
