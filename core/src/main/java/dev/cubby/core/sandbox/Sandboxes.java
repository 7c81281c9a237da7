package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Cursors;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.call.Times;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.link.DashboardUrls;
import dev.cubby.core.paging.Position;
import dev.cubby.core.project.AgentHome;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Names;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxPage;
import dev.cubby.sdk.SandboxQuery;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Service;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.StepPage;
import dev.cubby.sdk.StopResult;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What callers can do with sandboxes. A {@code reference} is an id or a name; a name means its
 * unfinished sandbox, else the last that had it. Another project's is not found.
 */
public final class Sandboxes {
  private static final int PAGE = 50;
  private static final int LARGEST_PAGE = 100;
  private static final Duration STOP_WAIT = Duration.ofSeconds(15);
  private static final Pattern STEP_CURSOR = Pattern.compile("\\d{1,18}");

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Descriptions descriptions;
  private final Wiring wiring;
  private final Catalog catalog;
  private final Lifecycle lifecycle;
  private final Waits waits;

  public Sandboxes(
      Context context,
      Machine machine,
      ImageSource images,
      SnapshotKeeper snapshots,
      Instructions instructions,
      Wiring wiring,
      Consumer<SandboxRow> onReady) {
    this.wiring = wiring;
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.descriptions = new Descriptions(context, machine, wiring, instructions);
    this.catalog = new Catalog(context, machine, images);
    this.lifecycle =
        new Lifecycle(
            context,
            machine,
            catalog,
            new Launcher(context, machine, images, snapshots, onReady),
            new Losses(context, machine, snapshots),
            wiring);
    this.waits = new Waits(context, lifecycle);
  }

  public Reconciler reconciler() {
    return new Reconciler(context, machine, lifecycle);
  }

  public Rests rests() {
    return new Rests(context, machine, lifecycle, this);
  }

  public Balances balances() {
    return new Balances(context, lifecycle);
  }

  public Branches branches() {
    return new Branches(context, lifecycle, this);
  }

  /**
   * Starts a sandbox, or returns the unfinished one that has its name or workspace, renewed as
   * asked. A repeat with the same key only looks at what the first call gave.
   */
  public Sandbox start(Caller caller, StartRequest request) {
    caller.require(Scope.WRITE);
    Duration wait = Times.wait(context.settings(), request.waitSec());
    IdempotencyKey key = Catalog.key(caller, request);
    SandboxRow earlier =
        key == null ? null : store.read(db -> Births.earlier(db, key, context.now())).orElse(null);
    if (earlier != null) {
      return descriptions.started(caller, waits.awaitMove(earlier, wait), false, null);
    }
    Births.Claim claim =
        namesake(caller, request)
            .orElseGet(() ->
                lifecycle
                    .create(
                        caller,
                        List.of(catalog.order(caller, request, wiring.check(caller, request))),
                        false)
                    .getFirst());
    if (!claim.created() && (request.name() != null || request.workspace() != null)) {
      RenewRequest deadlines = Catalog.renewal(request);
      wiring.complete(caller, claim.sandbox(), request);
      renew(caller, claim.sandbox().id().value(), deadlines);
      if (key != null) { // Only now, since a call that is refused must not use it up.
        store.change(db -> {
          Admission.lock(db);
          if (key.earlier(db, context.now()).isEmpty()) {
            key.remember(db, claim.sandbox().id(), context.now());
          }
        });
      }
    }
    return descriptions.started(
        caller,
        waits.awaitReady(caller, claim.sandbox(), wait),
        claim.created(),
        claim.created() ? null : Births.unmet(claim.sandbox(), request));
  }

  /**
   * Begins to start a sandbox with no workspace, key or name that is in use. {@code alongside} runs
   * in the transaction that records it, under the {@link Admission#lock}; if it throws, there is
   * none.
   */
  public SandboxId begin(Caller caller, StartRequest request, Wiring.Fitting alongside) {
    caller.require(Scope.WRITE);
    Wiring.Asked asked = wiring.check(caller, request);
    Order order =
        catalog.order(
            caller, request, new Wiring.Asked(asked.env(), asked.fitting().and(alongside)));
    return lifecycle.create(caller, List.of(order), false).getFirst().sandbox().id();
  }

  /**
   * Starts a sandbox in which Cubby itself works for other sandboxes. It does not queue, since they
   * may be what fills the machine.
   */
  public SandboxRow startForCubby(Caller caller, String goal, Image image, Duration lifetime) {
    Order order =
        new Order(
            null,
            goal,
            catalog.resources(null, null),
            Isolation.CONTAINER,
            Rules.STANDARD,
            Order.Source.of(image, null, "Start from " + image.name()),
            null,
            null,
            Map.of(),
            Wiring.Fitting.NONE,
            false,
            lifetime,
            null,
            null);
    return waits.awaitReady(
        caller, lifecycle.create(caller, List.of(order), true).getFirst().sandbox(), lifetime);
  }

  public SandboxPage list(Caller caller, boolean all, @Nullable String cursor) {
    return list(caller, new SandboxQuery(all, null, null, null, null, cursor));
  }

  public SandboxPage list(Caller caller, SandboxQuery query) {
    int size = requireNonNullElse(query.limit(), PAGE);
    if (size < 1 || size > LARGEST_PAGE) {
      throw CubbyException.invalid(
          "limit cannot be %d.".formatted(size),
          "Pass a number from 1 to %d.".formatted(LARGEST_PAGE));
    }
    Position after = Position.parse(query.cursor());
    List<SandboxRow> rows =
        store.read(db -> SandboxTable.page(db, caller.project(), query, after, size + 1));
    SandboxRow last = rows.size() > size ? rows.get(size - 1) : null;
    return new SandboxPage(
        rows.stream().limit(size).map(row -> descriptions.view(caller, row)).toList(),
        last == null ? null : new Position(last.createdAt(), last.id().value()).cursor());
  }

  /** Describes a sandbox. Looking wakes nothing and renews nothing. */
  public Sandbox status(Caller caller, String reference) {
    return descriptions.status(caller, find(caller, reference));
  }

  /** Empty unless it has processes, and the machine answers. */
  public Optional<Consumption> consumption(SandboxRow row) {
    return descriptions.consumption(row);
  }

  Descriptions descriptions() {
    return descriptions;
  }

  public List<Service> services(Caller caller, String reference) {
    return wiring.show(find(caller, reference), false).services().services();
  }

  public StepPage steps(Caller caller, String reference, @Nullable String cursor) {
    SandboxRow row = find(caller, reference);
    long before =
        cursor == null
            ? row.steps() + 1
            : Long.parseLong(Cursors.parse(STEP_CURSOR, cursor).group());
    return store.read(db -> StepTable.page(db, row.id(), before, PAGE, Integer.MAX_VALUE));
  }

  public Sandbox renew(Caller caller, String reference, RenewRequest request) {
    caller.require(Scope.WRITE);
    SandboxId id = find(caller, reference).id();
    Duration lifetime = Times.limit("ttlSeconds", request.ttlSeconds(), Duration.ofSeconds(1));
    Duration idleTimeout = Catalog.idleTimeout(request);
    SandboxRow renewed =
        store.write(db -> {
          Instant now = context.now();
          SandboxTable.touch(db, id, caller, now);
          SandboxTable.get(db, id).requireUnfinished();
          List<String> changes = new ArrayList<>();
          if (request.ttlSeconds() != null) {
            SandboxTable.setLifetime(db, id, lifetime, now);
            changes.add(
                lifetime == null ? "no lifetime" : "a lifetime of " + Times.describe(lifetime));
          }
          if (request.idleTimeoutMin() != null || request.idleSeconds() != null) {
            SandboxTable.setIdleTimeout(db, id, idleTimeout);
            changes.add(
                idleTimeout == null
                    ? "no idle timeout"
                    : "an idle timeout of " + Times.describe(idleTimeout));
          }
          if (!changes.isEmpty()) {
            StepTable.add(
                db,
                id,
                NewStep.done(
                    NewStep.Kind.RENEW, caller.name(), "Set " + String.join(" and ", changes)),
                now);
          }
          return SandboxTable.get(db, id);
        });
    return descriptions.view(caller, renewed);
  }

  /**
   * Ends a sandbox from any state and deletes its disk, unless that is a workspace. Safe to repeat.
   */
  public StopResult stop(Caller caller, String reference, boolean dryRun) {
    caller.require(Scope.WRITE);
    SandboxRow row = find(caller, reference);
    AgentHome.spare(store, caller, row.id());
    SandboxId id = row.id();
    String url = DashboardUrls.sandbox(context.settings(), id);
    if (dryRun) {
      return new StopResult(
          id.value(), row.status(), row.reason(), true, descriptions.wouldLose(row), url);
    }
    SandboxRow ended = end(id, "Stopped by %s.".formatted(caller.name()), caller.name());
    return new StopResult(id.value(), ended.status(), ended.reason(), false, null, url);
  }

  /** As {@link #stop}, where a rule of the sandbox's own demands it. */
  public void terminate(SandboxId id, String reason) {
    var _ = end(id, reason, NewStep.CUBBY);
  }

  /** Likewise for many, within one wait. */
  public void terminateAll(List<SandboxId> ids, String reason) {
    ids.forEach(id -> lifecycle.end(id, SandboxStatus.TERMINATED, reason, NewStep.CUBBY));
    long deadline = System.nanoTime() + STOP_WAIT.toNanos();
    for (SandboxId id : ids) {
      context
          .hints()
          .await(
              id,
              Duration.ofNanos(deadline - System.nanoTime()),
              () ->
                  store
                      .read(db -> SandboxTable.find(db, id))
                      .filter(row -> !row.status().isFinal()),
              Optional::isEmpty);
    }
  }

  private SandboxRow end(SandboxId id, String reason, String actor) {
    lifecycle.end(id, SandboxStatus.TERMINATED, reason, actor);
    return context
        .hints()
        .await(id, STOP_WAIT, () -> lifecycle.read(id), now -> now.status().isFinal());
  }

  /** A sandbox of the caller's project, in any state. */
  public SandboxRow find(Caller caller, String reference) {
    return store.read(db -> SandboxTable.require(db, caller.project(), reference));
  }

  /** A sandbox to act in: waits for one that is starting, and wakes one that rests. */
  public Running use(Caller caller, String reference) {
    return use(caller, reference, context.settings().get(Settings.WAIT));
  }

  /** As {@link #use(Caller, String)}, waiting no longer than {@code wait}. */
  public Running use(Caller caller, String reference, Duration wait) {
    caller.require(Scope.WRITE);
    SandboxRow row = waits.awaitReady(caller, find(caller, reference), wait);
    Running running = Running.of(context, row).orElseThrow(() -> Waits.stillComing(row));
    waits.awaitCheckpoint(row);
    return running;
  }

  /** A sandbox to look into. One that rests is refused, since looking wakes nothing. */
  public Running awake(Caller caller, String reference) {
    SandboxRow sandbox = find(caller, reference);
    sandbox.requireUnfinished();
    return Running.of(context, sandbox)
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.CONFLICT,
                "The sandbox is %s.".formatted(Json.name(sandbox.status())),
                "Looking wakes nothing. Wake it, or wait until it is ready."));
  }

  /** Wakes a sandbox if it rests, and returns it as ready or as still on its way. */
  public SandboxRow awaitReady(Caller caller, SandboxRow sandbox, Duration wait) {
    return waits.awaitReady(caller, sandbox, wait);
  }

  /** For a call on a running command, which only a frozen sandbox can still have. */
  public SandboxRow thawed(Caller caller, SandboxRow sandbox) {
    return sandbox.status() == SandboxStatus.FROZEN && caller.may(Scope.WRITE)
        ? waits.awaitReady(caller, sandbox, Duration.ZERO)
        : sandbox;
  }

  /** As {@link #find}, once its last step has had its checkpoint. */
  public SandboxRow caughtUp(Caller caller, String reference) {
    SandboxRow sandbox = find(caller, reference);
    waits.awaitCheckpoint(sandbox);
    return lifecycle.read(sandbox.id());
  }

  /** As {@link #caughtUp}, and throws unless the sandbox is ready or rests. It wakes nothing. */
  public SandboxRow settled(Caller caller, String reference) {
    Duration wait = context.settings().get(Settings.WAIT);
    SandboxRow sandbox = waits.awaitSettled(find(caller, reference), wait);
    waits.awaitCheckpoint(sandbox);
    return waits.awaitSettled(lifecycle.read(sandbox.id()), wait);
  }

  /**
   * A repeated start finds its sandbox even if what that began from, or was linked to, has gone
   * since.
   */
  private Optional<Births.Claim> namesake(Caller caller, StartRequest request) {
    String name = Names.check("name", request.name());
    SandboxRow found =
        name == null
            ? null
            : store.read(db -> SandboxTable.holding(db, caller.project(), name)).orElse(null);
    if (found == null) {
      return Optional.empty();
    }
    Births.requireSameGoal(found, name, Catalog.goal(request));
    try {
      Order order = catalog.order(caller, request, new Wiring.Asked(Map.of(), Wiring.Fitting.NONE));
      store.change(db -> Births.requireAsAsked(db, found, order));
    } catch (CubbyException e) {
      if (e.code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
    }

    return Optional.of(new Births.Claim(found, false));
  }

  /** The limits of a start that names no size. */
  public Limits standardLimits() {
    return SandboxRow.limits(catalog.resources(null, null));
  }
}
