package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.settings.Setting;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.SandboxStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the stored timers, and brings the store and the machine back into agreement. */
public final class Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Lifecycle lifecycle;

  /** When this server last ran before now. Null once it has taken stock. */
  private volatile @Nullable Instant downSince;

  private volatile @Nullable Instant renewedAt;

  Reconciler(Context context, Machine machine, Lifecycle lifecycle) {
    this.downSince = context.store().read(db -> Leases.lastSeen(db, context.holder())).orElse(null);
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.lifecycle = lifecycle;
  }

  public void renewLease() {
    Instant last = renewedAt;
    boolean cutOff = last != null && !isInTouch();
    Instant now = context.now();
    store.change(db -> {
      if (last != null && cutOff) {
        Leases.excuse(db, last, context.now());
      }
      Leases.renew(db, context.holder(), context.now());
    });
    renewedAt = now;
  }

  /** Whether this server has renewed its lease of late. If not, it cannot tell who else is dead. */
  public boolean isInTouch() {
    Instant last = renewedAt;
    return last != null && last.plus(Leases.TERM.dividedBy(2)).isAfter(context.now());
  }

  /** Acts on every deadline that has passed. It needs only the store, so it never stalls. */
  public void runTimers() {
    Instant now = context.now();
    for (SandboxRow sandbox : store.read(db -> SandboxTable.overdue(db, context.holder(), now))) {
      lifecycle.expire(sandbox, expiry(sandbox, now));
    }
    abandonAfter(
        SandboxStatus.STARTING,
        Settings.START_TIMEOUT,
        "It did not start within %s.",
        "Try again; if it fails again, run cubby doctor on the server.");
    abandonAfter(
        SandboxStatus.QUEUED,
        Settings.QUEUE_TIMEOUT,
        "The machine had no room for it within %s.",
        "Stop a sandbox that you no longer need, or try again later.");
  }

  /** Adopts what runs, and finishes what is half done, of the sandboxes that this server holds. */
  public void reconcile() {
    // Read before asking: a sandbox that becomes ready in between would otherwise seem lost.
    List<SandboxRow> started =
        Stream.of(SandboxStatus.READY, SandboxStatus.FROZEN)
            .flatMap(status -> held(status).stream())
            .toList();
    Set<SandboxId> frozen = machine.runtime().frozen();
    Set<SandboxId> running = machine.runtime().running();
    for (SandboxRow sandbox : started) {
      boolean toFreeze = sandbox.status() == SandboxStatus.FROZEN;
      if (!running.contains(sandbox.id())) {
        tryTo(sandbox.id(), _ -> lifecycle.mourn(lost(sandbox)));
      } else if (toFreeze != frozen.contains(sandbox.id())) {
        tryTo(
            sandbox.id(),
            id -> machine.runtime().rest(id, sandbox.epoch(), toFreeze ? Rest.FROZEN : Rest.AWAKE));
      }
    }
    downSince = null;
    held(SandboxStatus.STARTING).forEach(lifecycle::converge);
    held(SandboxStatus.QUEUED).stream().filter(SandboxRow::unplaced).forEach(lifecycle::converge);
    held(SandboxStatus.STOPPING).forEach(lifecycle::converge);
    lifecycle.admitQueued();
  }

  /** Removes from the machine what nothing refers to. One server is enough for it. */
  public void removeStrays() {
    Set<SandboxId> guests = new HashSet<>(machine.runtime().running());
    Set<DiskId> disks = new HashSet<>(machine.disks().list());
    store
        .read(SandboxTable::active)
        .forEach((sandbox, disk) -> {
          guests.remove(sandbox);
          disks.remove(disk);
        });
    guests.forEach(id -> tryTo(id, this::endStray));
    machine.runtime().lost().forEach(id -> tryTo(id, this::mournIfParked));
    // A disk that the store has never heard of stays: the store may be the part that was lost.
    disks.stream()
        .filter(disk -> store.read(db -> DiskTable.isAbandoned(db, disk)))
        .forEach(disk -> tryTo(disk, machine.disks()::delete));
  }

  /** Lets the other servers take over at once. This one must do nothing more. */
  public void resign() {
    store.change(db -> Leases.resign(db, context.holder(), context.now()));
  }

  /** Forgets sandboxes that ended longer ago than the owner keeps history. */
  public void forgetHistory() {
    Instant limit = context.now().minus(context.settings().get(Settings.HISTORY));
    store.change(db -> IdempotencyKey.forgetExpired(db, context.now()));
    store.change(db -> Leases.forgetDead(db, context.now().minus(Duration.ofDays(1))));
    List<SandboxId> old = store.read(db -> SandboxTable.endedBefore(db, limit));
    Set<DiskId> disks = old.isEmpty() ? Set.of() : machine.disks().list();
    for (SandboxId id : old) {
      // A disk that outlived its sandbox's record would never be deleted.
      if (store.read(db -> DiskTable.knownThrough(db, id)).stream().noneMatch(disks::contains)) {
        store.change(db -> SandboxTable.forget(db, id));
      }
    }
  }

  /**
   * A sandbox that was lost while the server was down is taken to have ended with it, and pays no
   * longer.
   */
  private SandboxRow lost(SandboxRow sandbox) {
    Instant since = downSince;
    return since == null
        ? sandbox
        : store.write(db -> SandboxTable.excuse(db, sandbox, since, context.now()));
  }

  /** One stray that will not go must not keep the others, or the server's health, waiting. */
  private static <T> void tryTo(T stray, Consumer<T> mend) {
    try {
      mend.accept(stray);
    } catch (CubbyException e) {
      LOG.debug("{} stays until the next round", stray, e);
    }
  }

  private void endStray(SandboxId id) {
    Optional<SandboxRow> sandbox = store.read(db -> SandboxTable.find(db, id));
    if (sandbox.isEmpty()) {
      machine.runtime().stop(id);
    } else if (sandbox.get().status().isFinal()) {
      lifecycle.halt(sandbox.get());
    } else if (sandbox.get().status() == SandboxStatus.PARKED) {
      machine.runtime().rest(id, sandbox.get().epoch(), Rest.PARKED);
    }
  }

  /** One that could not be saved when it was parked has only now lost its files. */
  private void mournIfParked(SandboxId id) {
    store
        .read(db -> SandboxTable.find(db, id))
        .filter(sandbox -> sandbox.status() == SandboxStatus.PARKED && sandbox.disk().made())
        .ifPresent(lifecycle::mourn);
  }

  private void abandonAfter(
      SandboxStatus status, Setting<Duration> limit, String message, String next) {
    Duration patience = context.settings().get(limit);
    ErrorCode code = status == SandboxStatus.QUEUED ? ErrorCode.NO_CAPACITY : ErrorCode.UNAVAILABLE;
    for (SandboxRow sandbox : held(status)) {
      if (!sandbox.isPreparing() && !sandbox.statusSince().plus(patience).isAfter(context.now())) {
        String why = sandbox.unplaced() ? " " + sandbox.reason() : "";
        lifecycle.abandonStart(
            sandbox,
            new Problem(code, message.replace("%s", Times.describe(patience)) + why, next));
      }
    }
  }

  private List<SandboxRow> held(SandboxStatus status) {
    return store.read(db -> SandboxTable.held(db, context.holder(), status));
  }

  private static String expiry(SandboxRow sandbox, Instant now) {
    Instant expiresAt = sandbox.expiresAt();
    return expiresAt != null && !expiresAt.isAfter(now)
        ? "Its lifetime (ttlSeconds) ran out."
        : "It was idle for %s, its idle timeout."
            .formatted(Times.describe(requireNonNull(sandbox.idleTimeout())));
  }
}
