package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Freezes, parks and wakes sandboxes, by call and when they are idle. Resting never ends one, and
 * never loses a file.
 */
public final class Rests {
  /** A background command is at work if it uses more of a CPU than this. */
  private static final double BUSY_SHARE = 0.01;

  /** A kernel of its own, and Docker, tick on when nothing works. */
  private static final double BUSY_SHARE_OF_A_MACHINE = 0.1;

  private static final Duration LONGEST_WATCH = Duration.ofMinutes(1);

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Lifecycle lifecycle;
  private final Waits waits;
  private final Sandboxes sandboxes;
  private final Map<SandboxId, Reading> watched = new HashMap<>();

  private record Reading(Instant at, long cpuMillis) {}

  Rests(Context context, Machine machine, Lifecycle lifecycle, Sandboxes sandboxes) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.lifecycle = lifecycle;
    this.waits = new Waits(context, lifecycle);
    this.sandboxes = sandboxes;
  }

  public boolean canFreeze() {
    return !machine.has(Limitation.NO_FREEZING);
  }

  /** Takes away a sandbox's CPU and keeps its memory. One that already rests stays as it is. */
  public Sandbox freeze(Caller caller, String reference) {
    caller.require(Scope.WRITE);
    if (!canFreeze()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "This server's sandboxes cannot be frozen.",
          "Park it, which keeps its files and ends its processes.");
    }
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    while (sandbox.status() == SandboxStatus.READY) {
      String reason = "Frozen by %s. The next call that acts wakes it.".formatted(caller.name());
      lifecycle.rest(sandbox, Rest.FROZEN, reason, caller.name(), _ -> true);
      sandbox = sandboxes.settled(caller, sandbox.id().value());
    }
    return sandboxes.descriptions().view(caller, sandbox);
  }

  /** Ends a sandbox's processes and keeps its files. Safe to repeat. */
  public Sandbox park(Caller caller, String reference) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.settled(caller, reference);
    while (sandbox.status() != SandboxStatus.PARKED) {
      String reason =
          "Parked by %s: its processes were ended, and its files are kept."
              .formatted(caller.name());
      if (lifecycle.rest(sandbox, Rest.PARKED, reason, caller.name(), _ -> true)) {
        return sandboxes.descriptions().view(caller, lifecycle.read(sandbox.id()));
      }
      sandbox = sandboxes.settled(caller, sandbox.id().value());
    }
    return sandboxes.descriptions().view(caller, sandbox);
  }

  /** Wakes a sandbox, as any call that acts would. */
  public Sandbox wake(Caller caller, String reference) {
    caller.require(Scope.WRITE);
    SandboxRow sandbox = sandboxes.find(caller, reference);
    store.change(db -> SandboxTable.touch(db, sandbox.id(), caller, context.now()));
    return sandboxes
        .descriptions()
        .view(caller, waits.awaitReady(caller, sandbox, context.settings().get(Settings.WAIT)));
  }

  /**
   * Wakes a sandbox for traffic to one of its ports. That keeps it from resting, and renews no
   * deadline. Empty if it did not come up in time.
   */
  public Optional<Running> wakeForTraffic(SandboxId id) {
    noteTraffic(id);
    return Running.of(
        context, waits.awaitReady(null, lifecycle.read(id), context.settings().get(Settings.WAIT)));
  }

  /** Call it now and then while traffic flows. */
  public void noteTraffic(SandboxId id) {
    store.change(db -> IdleTable.markBusy(db, id, context.now()));
  }

  /** Ends all of a sandbox's processes from outside, and parks it. */
  public void halt(SandboxRow sandbox, String reason) {
    lifecycle.rest(sandbox, Rest.PARKED, reason, NewStep.CUBBY, _ -> true);
  }

  /**
   * Freezes a ready sandbox, or else parks it, whatever it runs, unless it has had a call since it
   * was read.
   */
  public void freezeUnused(SandboxRow sandbox, String reason) {
    lifecycle.rest(
        sandbox,
        canFreeze() ? Rest.FROZEN : Rest.PARKED,
        reason,
        NewStep.CUBBY,
        db -> SandboxTable.get(db, sandbox.id()).lastUsedAt().equals(sandbox.lastUsedAt()));
  }

  /** Rests each sandbox that has been idle for long enough. For one thread. */
  public void runTimers() {
    Instant now = context.now();
    Duration freezeAfter =
        context.settings().get(canFreeze() ? Settings.FREEZE_AFTER : Settings.PARK_AFTER);
    Duration parkAfter = context.settings().get(Settings.PARK_AFTER);
    store
        .read(db -> IdleTable.stirred(db, context.holder()))
        .forEach(sandbox -> lifecycle.wake(null, sandbox));
    List<SandboxRow> quiet =
        store.read(db ->
            IdleTable.quiet(
                db, context.holder(), SandboxStatus.READY, now.minus(min(freezeAfter, parkAfter))));
    watched.keySet().retainAll(quiet.stream().map(SandboxRow::id).collect(Collectors.toSet()));
    for (SandboxRow sandbox : quiet) {
      if (isHeldAwake(sandbox, min(freezeAfter, LONGEST_WATCH))) {
        continue;
      }
      if (canFreeze()) {
        restIdle(
            sandbox,
            Rest.FROZEN,
            min(freezeAfter, parkAfter),
            "It was idle for %s. The next call that acts wakes it.");
      } else {
        parkIdle(sandbox, parkAfter);
      }
    }
    for (SandboxRow sandbox :
        store.read(db ->
            IdleTable.quiet(db, context.holder(), SandboxStatus.FROZEN, now.minus(parkAfter)))) {
      parkIdle(sandbox, parkAfter);
    }
  }

  private void parkIdle(SandboxRow sandbox, Duration parkAfter) {
    restIdle(
        sandbox,
        Rest.PARKED,
        parkAfter,
        "It was idle for %s, so its processes were ended. Its files are kept, and the next call"
            + " that acts wakes it.");
  }

  private void restIdle(SandboxRow sandbox, Rest rest, Duration idle, String reason) {
    lifecycle.rest(
        sandbox,
        rest,
        reason.replace("%s", Times.describe(idle)),
        NewStep.CUBBY,
        db ->
            IdleTable.isQuiet(db, sandbox.id(), context.now().minus(idle))
                && (rest == Rest.FROZEN || !IdleTable.isInReview(db, sandbox.id())));
  }

  /** Whether it has a background command that is young, or at work, or not yet known not to be. */
  private boolean isHeldAwake(SandboxRow sandbox, Duration watch) {
    if (!store.read(db -> IdleTable.hasProcesses(db, sandbox.id()))) {
      return false;
    }
    Instant now = context.now();
    Reading first = watched.get(sandbox.id());
    if (sandbox.lastUsedAt().plus(context.settings().get(Settings.BACKGROUND_HOLD)).isAfter(now)
        || (first != null && first.at().plus(watch).isAfter(now))) {
      return true;
    }
    long cpuMillis = machine.runtime().cpuMillis(sandbox.id()).orElse(0L);
    watched.put(sandbox.id(), new Reading(now, cpuMillis));
    if (first == null) {
      return true;
    }
    double share = sandbox.isolation() == Isolation.MICROVM ? BUSY_SHARE_OF_A_MACHINE : BUSY_SHARE;
    boolean busy =
        cpuMillis - first.cpuMillis() > share * Duration.between(first.at(), now).toMillis();
    if (busy) {
      store.change(db -> IdleTable.markBusy(db, sandbox.id(), now));
    }
    return busy;
  }

  private static Duration min(Duration one, Duration other) {
    return one.compareTo(other) <= 0 ? one : other;
  }
}
