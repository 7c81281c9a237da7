package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.core.workspace.WorkspaceClaims;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves sandboxes through their states. Each move is recorded first; {@link #converge} then makes
 * the machine match, and may be repeated at any time, also after a crash.
 */
final class Lifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Catalog catalog;
  private final Launcher launcher;
  private final Losses losses;
  private final Wiring wiring;
  private final Isolations isolations;
  private final Births births;
  private final Admission admission;
  private final Set<Attempt> attempts = ConcurrentHashMap.newKeySet();

  private record Attempt(SandboxId id, long epoch) {}

  Lifecycle(
      Context context,
      Machine machine,
      Catalog catalog,
      Launcher launcher,
      Losses losses,
      Wiring wiring) {
    this.losses = losses;
    this.wiring = wiring;
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.catalog = catalog;
    this.launcher = launcher;
    this.isolations = new Isolations(store, machine.runtime());
    this.births = new Births(context);
    this.admission = new Admission(context.settings());
  }

  /**
   * Records new sandboxes, all or none, and begins to start them. An unfinished one with an order's
   * name or workspace stands in for it.
   *
   * @param urgent starts them even on a full machine
   */
  List<Births.Claim> create(Caller caller, List<Order> orders, boolean urgent) {
    Capacity capacity = catalog.capacity();
    List<Order> granted =
        orders.stream()
            .map(order -> order.with(isolations.grant(caller.project(), order.isolation())))
            .toList();
    List<Births.Claim> claims =
        store.write(db -> {
          Admission.lock(db);
          List<Births.Claim> made = new ArrayList<>();
          for (Order order : granted) {
            Births.Claim claim = births.record(db, caller, order);
            if (!claim.created()) {
              Births.requireSameGoal(claim.sandbox(), order.name(), order.goal());
              if (order.parent() == null) {
                Births.requireAsAsked(db, claim.sandbox(), order);
              }
              made.add(claim);
            } else if (urgent) {
              made.add(new Births.Claim(Admission.admit(db, claim.sandbox(), context.now()), true));
            } else {
              made.add(
                  new Births.Claim(
                      admission.consider(db, claim.sandbox(), capacity, context.now()), true));
            }
          }
          return made;
        });
    claims.stream().filter(Births.Claim::created).forEach(claim -> converge(claim.sandbox()));
    return claims;
  }

  /**
   * Begins to wake a sandbox that rests, unless someone else just has.
   *
   * @param caller null if this is no activity
   */
  void wake(@Nullable Caller caller, SandboxRow resting) {
    Instant now = context.now();
    if (caller != null) {
      store.change(db -> SandboxTable.touch(db, resting.id(), caller, now));
    }
    if (resting.status() == SandboxStatus.FROZEN) {
      store
          .write(db -> SandboxTable.move(db, resting, SandboxStatus.READY, null, now))
          .ifPresent(ready -> machine.runtime().rest(ready.id(), ready.epoch(), Rest.AWAKE));
      return;
    }
    Capacity capacity = catalog.capacity();
    NewStep step =
        NewStep.done(
            NewStep.Kind.WAKE,
            caller == null ? NewStep.CUBBY : caller.name(),
            "Wake with its files and without its processes");
    store
        .write(db -> {
          Admission.lock(db);
          return move(db, resting, SandboxStatus.QUEUED, null, step)
              .map(queued -> admission.consider(db, queued, capacity, now));
        })
        .ifPresent(this::converge);
  }

  /**
   * Freezes or parks a sandbox; false if it has moved since it was read, or is no longer {@code
   * wanted} to rest.
   */
  boolean rest(SandboxRow sandbox, Rest rest, String reason, String actor, Predicate<Sql> wanted) {
    Optional<SandboxRow> moved =
        commit(db -> {
          if (!SandboxTable.lock(db, sandbox) || !wanted.test(db)) {
            return Optional.empty();
          }
          if (rest == Rest.PARKED) {
            SandboxTable.announceEnd(db, sandbox.id(), reason);
            return move(
                db,
                sandbox,
                SandboxStatus.PARKED,
                reason,
                NewStep.done(NewStep.Kind.PARK, actor, reason));
          }
          return actor.equals(NewStep.CUBBY) // Each pause for thought would crowd the timeline.
              ? SandboxTable.move(db, sandbox, SandboxStatus.FROZEN, reason, context.now())
              : move(
                  db,
                  sandbox,
                  SandboxStatus.FROZEN,
                  reason,
                  NewStep.done(NewStep.Kind.FREEZE, actor, reason));
        });
    moved.ifPresent(resting -> machine.runtime().rest(resting.id(), resting.epoch(), rest));
    return moved.isPresent();
  }

  /**
   * Starts a sandbox afresh, with what {@code change} records in the same transaction. One that has
   * processes keeps its place on the machine. Empty if it has moved since it was read.
   */
  <T> Optional<T> restart(SandboxRow from, Function<Sql, T> change) {
    Capacity capacity = catalog.capacity();
    Optional<T> changed =
        store.write(db -> {
          Admission.lock(db);
          if (!SandboxTable.lock(db, from)) {
            return Optional.empty();
          }
          T result = change.apply(db);
          if (from.status() == SandboxStatus.PARKED) {
            SandboxRow queued =
                SandboxTable.move(db, from, SandboxStatus.QUEUED, null, context.now())
                    .orElseThrow();
            admission.consider(db, queued, capacity, context.now());
          } else {
            Admission.admit(db, from, context.now());
          }
          return Optional.of(result);
        });
    converge(read(from.id()));
    return changed;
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
    tryEnd(
        sandbox,
        SandboxStatus.EXPIRED,
        reason,
        NewStep.CUBBY,
        db -> SandboxTable.isOverdue(db, sandbox.id(), context.now()));
  }

  /** Records that a sandbox has its disk and no processes. */
  private void markParked(SandboxRow sandbox, String reason) {
    NewStep step = NewStep.done(NewStep.Kind.PARK, NewStep.CUBBY, reason);
    commit(db -> move(db, sandbox, SandboxStatus.PARKED, reason, step));
  }

  /** Gives up a start. A sandbox that has run before keeps its files, and can be woken again. */
  void abandonStart(SandboxRow sandbox, Problem failure) {
    store.change(db -> SandboxTable.setFailure(db, sandbox, failure));
    String reason = "It could not start: %s %s".formatted(failure.message(), failure.next());
    if (sandbox.everReady()) {
      markParked(sandbox, reason);
    } else {
      tryEnd(sandbox, SandboxStatus.FAILED, reason, NewStep.CUBBY);
    }
  }

  /** Parks a sandbox that has lost its processes, or ends it if its files went too. */
  void mourn(SandboxRow sandbox) {
    Losses.Verdict verdict = losses.judge(sandbox);
    if (verdict.parked()) {
      markParked(sandbox, verdict.reason());
    } else {
      tryEnd(sandbox, SandboxStatus.INTERRUPTED, verdict.reason(), NewStep.CUBBY);
    }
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
              case QUEUED -> {
                if (sandbox.unplaced()) {
                  launch(sandbox);
                }
              }
              case READY, FROZEN, PARKED -> {}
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

  /** Ends the processes of a sandbox that is over. Its files are kept only if they are needed. */
  void halt(SandboxRow sandbox) {
    if (store.read(db -> DiskTable.isAbandoned(db, sandbox.disk().id()))) {
      machine.runtime().discard(sandbox.id(), sandbox.disk().id());
    } else {
      machine.runtime().stop(sandbox.id());
    }
  }

  Wiring wiring() {
    return wiring;
  }

  SandboxRow read(SandboxId id) {
    return store.read(db -> SandboxTable.get(db, id));
  }

  /** As {@link #end}, but only if the sandbox has not moved since it was read. */
  private boolean tryEnd(SandboxRow sandbox, SandboxStatus ending, String reason, String actor) {
    return tryEnd(sandbox, ending, reason, actor, _ -> true);
  }

  private boolean tryEnd(
      SandboxRow sandbox,
      SandboxStatus ending,
      String reason,
      String actor,
      Predicate<Sql> wanted) {
    SandboxStatus next =
        Moves.from(sandbox.status()).contains(ending) ? ending : SandboxStatus.STOPPING;
    boolean intended = ending == SandboxStatus.TERMINATED || ending == SandboxStatus.EXPIRED;
    NewStep step = new NewStep(NewStep.Kind.STOP, actor, reason, null, intended, false);
    return commit(
            db -> {
              SandboxTable.setEnding(db, sandbox, ending); // Also locks the row against a renewal.
              if (!wanted.test(db)) {
                return Optional.empty();
              }
              Optional<SandboxRow> moved = move(db, sandbox, next, reason, step);
              moved.ifPresent(_ -> WorkspaceClaims.release(db, sandbox.id(), context.now()));
              return moved;
            })
        .isPresent();
  }

  private void launch(SandboxRow starting) {
    try {
      switch (launcher.launch(starting)) {
        case READY -> context.hints().changed(starting.id());
        case DISK_LOST -> mourn(starting);
        case EARLY -> LOG.debug("Sandbox {} waits for its workspace", starting.id());
        case OVERTAKEN -> {
          SandboxRow latest = read(starting.id());
          if (latest.status().isFinal()) {
            dismantle(latest);
          }
        }
      }
    } catch (CubbyException e) {
      // The next server finishes an interrupted start.
      if (!Thread.currentThread().isInterrupted()) {
        LOG.warn("Sandbox {} did not start: {}", starting.id(), e.getMessage());
        abandonStart(starting, e.problem());
      }
    }
  }

  private void dismantle(SandboxRow sandbox) {
    admitQueued();
    if (sandbox.status() == SandboxStatus.STOPPING
        && sandbox.disk().workspace() != null
        && machine.runtime().loss(sandbox.id()).filter(loss -> !loss.filesKept()).isPresent()) {
      mourn(sandbox);
      return;
    }
    halt(sandbox);
    if (store.read(db -> DiskTable.isAbandoned(db, sandbox.disk().id()))) {
      try {
        machine.disks().delete(sandbox.disk().id());
      } catch (CubbyException e) {
        // Nothing is deleted during a backup. The reconciler comes back to it.
        if (e.code() != ErrorCode.UNAVAILABLE) {
          throw e;
        }
      }
    }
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

  /** Commits a move and follows it up; empty if the sandbox had moved otherwise. */
  private Optional<SandboxRow> commit(Function<Sql, Optional<SandboxRow>> move) {
    Optional<SandboxRow> moved = store.write(move);
    moved.ifPresent(sandbox -> {
      context.hints().changed(sandbox.id());
      if (sandbox.isOver()) {
        converge(sandbox);
      }
    });
    return moved;
  }
}
