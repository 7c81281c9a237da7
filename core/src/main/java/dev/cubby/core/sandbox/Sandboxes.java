package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Cursors;
import dev.cubby.core.call.Times;
import dev.cubby.core.call.Variables;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Store;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Json;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxPage;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.StepPage;
import dev.cubby.sdk.StopResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What callers can do with sandboxes. A {@code reference} is an id or a name; a name means its
 * unfinished sandbox, else the last that had it. Another project's is not found.
 */
public final class Sandboxes {
  private static final int PAGE = 50;
  private static final int RECENT_STEPS = 30;
  private static final Duration STOP_WAIT = Duration.ofSeconds(15);
  private static final Pattern LIST_CURSOR = Pattern.compile("(\\d{1,18})\\.(\\w{1,40})");
  private static final Pattern STEP_CURSOR = Pattern.compile("\\d{1,18}");

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Instructions instructions;
  private final Catalog catalog;
  private final Lifecycle lifecycle;

  public Sandboxes(Context context, Machine machine, Instructions instructions) {
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.instructions = instructions;
    this.catalog = new Catalog(machine, context.settings());
    this.lifecycle = new Lifecycle(context, machine, catalog);
  }

  public Reconciler reconciler() {
    return new Reconciler(context, machine, lifecycle);
  }

  /** Throws, saying why, unless a sandbox could start now. */
  public void requireStartable() {
    catalog.image(null);
  }

  /** Starts a sandbox, or returns the unfinished one of that name and goal, renewed as asked. */
  public Sandbox start(Caller caller, StartRequest request) {
    caller.require(Scope.WRITE);
    String name = name(request.name());
    String goal = Texts.label("goal", request.goal(), 2000);
    Duration wait = Times.wait(context.settings(), request.waitSec());
    Lifecycle.Claim claim =
        Optional.ofNullable(name)
            .flatMap(taken -> store.read(db -> SandboxTable.holding(db, caller.project(), taken)))
            .map(namesake -> new Lifecycle.Claim(namesake, false))
            .orElseGet(() -> create(caller, name, goal, request));
    if (!claim.created()) {
      reuse(caller, claim.sandbox(), goal, request);
    }
    SandboxRow sandbox = awaitReady(caller, claim.sandbox(), wait);
    return Views.of(
        sandbox,
        caller,
        context.now(),
        new Views.Extras(claim.created(), null, null, instructions.read()));
  }

  public SandboxPage list(Caller caller, boolean all, @Nullable String cursor) {
    Matcher after = cursor == null ? null : Cursors.parse(LIST_CURSOR, cursor);
    long millis = after == null ? Long.MAX_VALUE : Long.parseLong(after.group(1));
    String id = after == null ? "" : after.group(2);
    List<SandboxRow> rows =
        store.read(db -> SandboxTable.page(db, caller.project(), all, millis, id, PAGE + 1));
    SandboxRow last = rows.size() > PAGE ? rows.get(PAGE - 1) : null;
    return new SandboxPage(
        rows.stream()
            .limit(PAGE)
            .map(row -> Views.of(row, caller, context.now(), Views.Extras.NONE))
            .toList(),
        last == null ? null : last.createdAt().toEpochMilli() + "." + last.id());
  }

  /** Describes a sandbox. Looking wakes nothing and renews nothing. */
  public Sandbox status(Caller caller, String reference) {
    SandboxRow row = find(caller, reference);
    List<Step> steps =
        store
            .read(db -> StepTable.page(db, row.id(), row.steps() + 1, RECENT_STEPS))
            .steps()
            .reversed();
    return Views.of(
        row,
        caller,
        context.now(),
        new Views.Extras(null, Views.usage(row, consumption(row)), steps, instructions.read()));
  }

  public StepPage steps(Caller caller, String reference, @Nullable String cursor) {
    SandboxRow row = find(caller, reference);
    long before =
        cursor == null
            ? row.steps() + 1
            : Long.parseLong(Cursors.parse(STEP_CURSOR, cursor).group());
    return store.read(db -> StepTable.page(db, row.id(), before, PAGE));
  }

  public Sandbox renew(Caller caller, String reference, RenewRequest request) {
    caller.require(Scope.WRITE);
    SandboxId id = find(caller, reference).id();
    Duration lifetime = lifetime(request.ttlSeconds());
    Duration idleTimeout = idleTimeout(request.idleTimeoutMin());
    SandboxRow renewed =
        store.write(db -> {
          Instant now = context.now();
          SandboxTable.touch(db, id, caller, now);
          requireUnfinished(SandboxTable.get(db, id));
          List<String> changes = new ArrayList<>();
          if (request.ttlSeconds() != null) {
            SandboxTable.setLifetime(db, id, lifetime, now);
            changes.add(
                lifetime == null ? "no lifetime" : "a lifetime of " + Times.describe(lifetime));
          }
          if (request.idleTimeoutMin() != null) {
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
    return Views.of(renewed, caller, context.now(), Views.Extras.NONE);
  }

  /** Ends a sandbox from any state and deletes its disk. Safe to repeat. */
  public StopResult stop(Caller caller, String reference, boolean dryRun) {
    caller.require(Scope.WRITE);
    SandboxRow row = find(caller, reference);
    SandboxId id = row.id();
    if (dryRun) {
      return new StopResult(id.value(), row.status(), row.reason(), true, wouldLose(row));
    }
    lifecycle.end(
        id, SandboxStatus.TERMINATED, "Stopped by %s.".formatted(caller.name()), caller.name());
    SandboxRow ended =
        context
            .hints()
            .await(id, STOP_WAIT, () -> lifecycle.read(id), now -> now.status().isFinal());
    return new StopResult(id.value(), ended.status(), ended.reason(), false, null);
  }

  /** A sandbox of the caller's project, in any state. */
  public SandboxRow find(Caller caller, String reference) {
    String wanted = Texts.withoutNul("The sandbox's id", reference.strip());
    return store
        .read(db -> SandboxTable.find(db, caller.project(), wanted))
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no sandbox \"%s\" in this project."
                    .formatted(Texts.abbreviate(wanted, 110)),
                "List the sandboxes to see their ids, or start one."));
  }

  /** A sandbox to act in: waits for one that is starting, and wakes one that is parked. */
  public Running use(Caller caller, String reference) {
    return use(caller, reference, context.settings().get(Settings.WAIT));
  }

  /** As {@link #use(Caller, String)}, waiting no longer than {@code wait}. */
  public Running use(Caller caller, String reference, Duration wait) {
    caller.require(Scope.WRITE);
    SandboxRow row = awaitReady(caller, find(caller, reference), wait);
    return Running.of(row)
        .orElseThrow(() ->
            new CubbyException(
                row.status() == SandboxStatus.QUEUED
                    ? ErrorCode.NO_CAPACITY
                    : ErrorCode.UNAVAILABLE,
                "Sandbox %s is still %s, so nothing was done. %s"
                    .formatted(
                        row.id(), Json.name(row.status()), requireNonNullElse(row.reason(), ""))
                    .strip(),
                "Retry in a moment."));
  }

  private Lifecycle.Claim create(
      Caller caller, @Nullable String name, @Nullable String goal, StartRequest request) {
    Order order =
        new Order(
            name,
            goal,
            catalog.resources(request.size()),
            catalog.image(request.image()),
            Variables.check(request.env()),
            lifetime(request.ttlSeconds()),
            idleTimeout(request.idleTimeoutMin()));
    return lifecycle.create(caller, order);
  }

  private void reuse(
      Caller caller, SandboxRow namesake, @Nullable String goal, StartRequest request) {
    if (!Objects.equals(goal, namesake.goal())) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The name \"%s\" belongs to sandbox %s, which has another goal: %s"
              .formatted(
                  namesake.name(), namesake.id(), requireNonNullElse(namesake.goal(), "none")),
          "Choose another name, or use that sandbox by its id.");
    }
    renew(
        caller,
        namesake.id().value(),
        new RenewRequest(request.ttlSeconds(), request.idleTimeoutMin()));
  }

  /** Returns the sandbox as ready, or as still on its way once {@code wait} is over. */
  private SandboxRow awaitReady(Caller caller, SandboxRow sandbox, Duration wait) {
    if (sandbox.status() == SandboxStatus.READY) {
      return sandbox;
    }
    requireUnfinished(sandbox);
    if (sandbox.status() == SandboxStatus.PARKED) {
      lifecycle.wake(caller, sandbox);
    }
    SandboxRow settled =
        context
            .hints()
            .await(sandbox.id(), wait, () -> lifecycle.read(sandbox.id()), row -> !row.isComing());
    if (settled.status() == SandboxStatus.PARKED || settled.status() == SandboxStatus.FAILED) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Sandbox %s is %s. %s"
              .formatted(settled.id(), Json.name(settled.status()), settled.reason()),
          "Try again; if it fails again, tell the server's owner.");
    }
    requireUnfinished(settled);
    return settled;
  }

  private Optional<Consumption> consumption(SandboxRow row) {
    try {
      return row.status() == SandboxStatus.READY
          ? machine.runtime().consumption(row.id())
          : Optional.empty();
    } catch (CubbyException workerIsDown) {
      return Optional.empty(); // The rest of the status is still true, and worth having.
    }
  }

  private String wouldLose(SandboxRow row) {
    if (row.isOver() || !row.everReady()) {
      return "Nothing: it has no files or processes.";
    }
    return "All its running processes, and every file that it has changed over its image (%s). Its steps and logs would stay."
        .formatted(Texts.bytes(machine.disks().usedBytes(row.disk())));
  }

  private static void requireUnfinished(SandboxRow row) {
    if (row.isOver()) {
      throw new CubbyException(
          ErrorCode.ENDED,
          "Sandbox %s is %s. %s".formatted(row.id(), Json.name(row.status()), row.reason()),
          "Start a new sandbox. This one's steps and logs can still be read.");
    }
  }

  private static @Nullable String name(@Nullable String typed) {
    String name = Texts.label("name", typed, 100);
    if (name != null
        && (Ids.isValid(SandboxId.PREFIX, name)
            || name.matches("\\.\\.?")
            || name.chars().anyMatch(Character::isISOControl))) {
      throw CubbyException.invalid(
          "A name cannot be an id, . or .., or hold control characters.",
          "Choose a plain name, such as fix-login.");
    }
    return name;
  }

  private static @Nullable Duration lifetime(@Nullable Long seconds) {
    return Times.limit("ttlSeconds", seconds, Duration.ofSeconds(1));
  }

  private static @Nullable Duration idleTimeout(@Nullable Double minutes) {
    return Times.limit("idleTimeoutMin", minutes, Duration.ofMinutes(1));
  }
}
