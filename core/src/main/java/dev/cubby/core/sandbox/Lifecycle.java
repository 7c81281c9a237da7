package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Json;
import dev.cubby.sdk.SandboxStatus;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves sandboxes through their states. Each move is recorded first; {@link #converge} then makes
 * the machine match, and may be repeated at any time, also after a crash.
 */
final class Lifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);
  private static final String WOKEN =
      "The sandbox was parked and has been woken: its files are kept, but its earlier processes"
          + " were lost.";

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Catalog catalog;
  private final Admission admission;
  private final Set<Attempt> attempts = ConcurrentHashMap.newKeySet();

  private record Attempt(SandboxId id, long epoch) {}

  /** A sandbox, and whether this call is the one that made it. */
  record Claim(SandboxRow sandbox, boolean created) {}

  Lifecycle(Context context, Machine machine, Catalog catalog) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.catalog = catalog;
    this.admission = new Admission(context.settings());
  }

  /** Records a new sandbox and begins to start it, unless an unfinished one has its name. */
  Claim create(Caller caller, Order order) {
    Capacity capacity = catalog.capacity();
    Claim claim =
        store.write(db -> {
          Admission.lock(db);
          Optional<SandboxRow> namesake =
              Optional.ofNullable(order.name())
                  .flatMap(name -> SandboxTable.holding(db, caller.project(), name));
          if (namesake.isPresent()) {
            return new Claim(namesake.get(), false);
          }
          Instant now = context.now();
          SandboxRow queued = SandboxTable.insert(db, caller, order, context.holder(), now);
          String summary = "Start from " + order.image().name();
          StepTable.add(
              db, queued.id(), NewStep.done(NewStep.Kind.START, caller.name(), summary), now);
          return new Claim(admission.consider(db, queued, capacity, now), true);
        });
    if (claim.created()) {
      converge(claim.sandbox());
    }
    return claim;
  }

  /** Begins to start a parked sandbox again, unless someone else just has. */
  void wake(Caller caller, SandboxRow parked) {
    Capacity capacity = catalog.capacity();
    NewStep step =
        NewStep.done(
            NewStep.Kind.WAKE, caller.name(), "Wake with its files and without its processes");
    store
        .write(db -> {
          Admission.lock(db);
          return move(db, parked, SandboxStatus.QUEUED, null, step)
              .map(queued -> admission.consider(db, queued, capacity, context.now()));
        })
        .ifPresent(this::converge);
  }

  /** Ends a sandbox from any state. One that is already ending keeps its first reason. */
  void end(SandboxId id, SandboxStatus ending, String reason, String actor) {
    SandboxRow sandbox = read(id);
    while (!sandbox.isOver() && !tryEnd(sandbox, ending, reason, actor)) {
      sandbox = read(id);
    }
  }

  /** Ends a sandbox whose deadline has passed, unless it was renewed or used in the meantime. */
  void expire(SandboxRow sandbox, String reason) {
    tryEnd(sandbox, SandboxStatus.EXPIRED, reason, NewStep.CUBBY);
  }

  /** As {@link #end}, but only if the sandbox has not moved since it was read. */
  private boolean tryEnd(SandboxRow sandbox, SandboxStatus ending, String reason, String actor) {
    SandboxStatus next =
        Moves.from(sandbox.status()).contains(ending) ? ending : SandboxStatus.STOPPING;
    boolean intended = ending == SandboxStatus.TERMINATED || ending == SandboxStatus.EXPIRED;
    NewStep step = new NewStep(NewStep.Kind.STOP, actor, reason, null, intended, false);
    return commit(db -> {
      SandboxTable.setEnding(db, sandbox, ending); // Also locks the row against a renewal.
      boolean reprieved =
          ending == SandboxStatus.EXPIRED
              && !SandboxTable.isOverdue(db, sandbox.id(), context.now());
      return reprieved ? Optional.empty() : move(db, sandbox, next, reason, step);
    });
  }

  /** Records that a sandbox has its disk and no processes. */
  void park(SandboxRow sandbox, String reason) {
    NewStep step = NewStep.done(NewStep.Kind.PARK, NewStep.CUBBY, reason);
    commit(db -> move(db, sandbox, SandboxStatus.PARKED, reason, step));
  }

  /** Gives up a start. A sandbox that has run before keeps its files, and can be woken again. */
  void abandonStart(SandboxRow sandbox, String reason) {
    if (sandbox.everReady()) {
      park(sandbox, reason);
    } else {
      tryEnd(sandbox, SandboxStatus.FAILED, reason, NewStep.CUBBY);
    }
  }

  void interrupt(SandboxRow sandbox) {
    tryEnd(
        sandbox, SandboxStatus.INTERRUPTED, "Its processes and its disk were lost.", NewStep.CUBBY);
  }

  void admitQueued() {
    if (!store.read(SandboxTable::queue).isEmpty()) {
      Capacity capacity = catalog.capacity();
      store.write(db -> admission.admitQueued(db, capacity, context.now())).forEach(this::converge);
    }
  }

  /** Does, in the background, whatever the machine must do for a sandbox's recorded status. */
  void converge(SandboxRow sandbox) {
    Attempt attempt = new Attempt(sandbox.id(), sandbox.epoch());
    if (!attempts.add(attempt)) {
      return;
    }
    context
        .background()
        .execute(() -> {
          try {
            switch (sandbox.status()) {
              case STARTING -> launch(sandbox);
              case STOPPING, TERMINATED, EXPIRED, FAILED, INTERRUPTED -> dismantle(sandbox);
              case QUEUED, READY, FROZEN, PARKED -> {}
            }
          } catch (CubbyException e) {
            LOG.info(
                "Sandbox {} stays {} for now: {}",
                sandbox.id(),
                Json.name(sandbox.status()),
                e.getMessage());
          } finally {
            attempts.remove(attempt);
          }
        });
  }

  SandboxRow read(SandboxId id) {
    return store.read(db -> SandboxTable.get(db, id));
  }

  private void launch(SandboxRow starting) {
    GuestAddress guest;
    try {
      // The runtime would make a missing disk afresh, and the loss would pass unseen.
      if (starting.everReady() && !machine.disks().list().contains(starting.disk())) {
        interrupt(starting);
        return;
      }
      guest = machine.runtime().start(starting.spec());
    } catch (CubbyException e) {
      if (!Thread.currentThread()
          .isInterrupted()) { // The next server finishes an interrupted start.
        LOG.warn("Sandbox {} did not start", starting.id(), e);
        abandonStart(starting, "It could not start: %s %s".formatted(e.getMessage(), e.next()));
      }
      return;
    }
    boolean ready =
        commit(db -> {
          SandboxTable.setGuest(db, starting, guest);
          return SandboxTable.move(
              db,
              starting,
              SandboxStatus.READY,
              starting.everReady() ? WOKEN : null,
              context.now());
        });
    if (!ready && read(starting.id()).status().isFinal()) {
      dismantle(read(starting.id()));
    }
  }

  private void dismantle(SandboxRow sandbox) {
    admitQueued();
    machine.runtime().stop(sandbox.id());
    machine.disks().delete(sandbox.disk());
    if (sandbox.status() == SandboxStatus.STOPPING) {
      store.change(db ->
          SandboxTable.move(
              db, sandbox, requireNonNull(sandbox.ending()), sandbox.reason(), context.now()));
      context.hints().changed(sandbox.id());
    }
  }

  private Optional<SandboxRow> move(
      Sql db, SandboxRow from, SandboxStatus to, @Nullable String reason, NewStep step) {
    Optional<SandboxRow> moved = SandboxTable.move(db, from, to, reason, context.now());
    moved.ifPresent(_ -> StepTable.add(db, from.id(), step, context.now()));
    return moved;
  }

  /** Commits a move and follows it up; false if the sandbox had moved otherwise. */
  private boolean commit(Function<Sql, Optional<SandboxRow>> move) {
    Optional<SandboxRow> moved = store.write(move);
    moved.ifPresent(sandbox -> {
      context.hints().changed(sandbox.id());
      if (sandbox.isOver()) {
        converge(sandbox);
      }
    });
    return moved.isPresent();
  }
}
