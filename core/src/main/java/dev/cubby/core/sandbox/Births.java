package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.ProjectTable;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import dev.cubby.core.workspace.WorkspaceClaims;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Records new sandboxes, each with its first step and its workspace. */
final class Births {
  private final Context context;

  /** A sandbox, and whether this call is the one that made it. */
  record Claim(SandboxRow sandbox, boolean created) {}

  Births(Context context) {
    this.context = context;
  }

  /**
   * Records a sandbox as queued, unless its key has been used, or an unfinished one has its name or
   * its workspace. Needs the {@link Admission#lock}.
   */
  Claim record(Sql db, Caller caller, Order order) {
    IdempotencyKey key = order.key();
    if (key == null) {
      return recordAnew(db, caller, order);
    }
    return earlier(db, key, context.now())
        .map(sandbox -> new Claim(sandbox, false))
        .orElseGet(() -> {
          Claim claim = recordAnew(db, caller, order);
          if (claim.created()) {
            key.remember(db, claim.sandbox().id(), context.now());
          }
          return claim;
        });
  }

  /** The sandbox, in any state, that an earlier start with this key returned. */
  static Optional<SandboxRow> earlier(Sql db, IdempotencyKey key, Instant now) {
    return key.earlier(db, now)
        .map(id ->
            SandboxTable.find(db, new SandboxId(id))
                .orElseThrow(() ->
                    new CubbyException(
                        ErrorCode.ENDED,
                        "That key made the sandbox %s, which has ended and been forgotten."
                            .formatted(id),
                        "Use a new key for a new sandbox.")));
  }

  private Claim recordAnew(Sql db, Caller caller, Order order) {
    ProjectTable.requireOn(db, caller.project());
    Optional<SandboxRow> namesake =
        Optional.ofNullable(order.name())
            .flatMap(name -> SandboxTable.holding(db, caller.project(), name));
    Order.Parent parent = order.parent();
    if (namesake.isPresent()) {
      if (parent != null
          && !DiskTable.isSameFork(db, namesake.get().id(), parent, order.source().snapshot())) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "The name \"%s\" belongs to sandbox %s, which is no fork of these files."
                .formatted(order.name(), namesake.get().id()),
            "Choose another name, or stop that sandbox first.");
      }
      return new Claim(namesake.get(), false);
    }
    Instant now = context.now();
    String reference = order.workspace();
    if (reference == null) {
      return new Claim(insert(db, caller, order, order.source(), null), true);
    }
    WorkspaceClaims.Offer workspace =
        WorkspaceClaims.find(db, caller.project(), reference)
            .orElseGet(() ->
                WorkspaceClaims.create(
                    db,
                    caller.project(),
                    reference,
                    context.settings().get(Settings.WORKSPACES),
                    now));
    if (workspace.heldBy() != null) {
      return new Claim(SandboxTable.get(db, workspace.heldBy()), false);
    }
    SandboxRow sandbox = insert(db, caller, order, source(order, workspace), workspace);
    WorkspaceClaims.claim(db, workspace.id(), sandbox.id());
    return new Claim(sandbox, true);
  }

  /** An unfinished sandbox stands in for a new one only if both are for the same thing. */
  static void requireSameGoal(SandboxRow found, @Nullable String name, @Nullable String goal) {
    boolean byName = name != null && name.equals(found.name());
    if (!Objects.equals(goal, found.goal()) && (byName || goal != null)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "%s belongs to sandbox %s, which has another goal: %s"
              .formatted(
                  byName ? "The name \"%s\"".formatted(name) : "That workspace",
                  found.id(),
                  requireNonNullElse(found.goal(), "none")),
          "Choose another %s, or use that sandbox by its id."
              .formatted(byName ? "name" : "workspace"));
    }
  }

  /**
   * Nor may it stand in if the caller would then miss a name, a workspace or files that it asked
   * for.
   */
  static void requireAsAsked(Sql db, SandboxRow found, Order order) {
    String workspace = order.workspace();
    String lack = null;
    if (order.name() != null && !order.name().equals(found.name())) {
      lack = "is not named \"%s\"".formatted(order.name());
    } else if (workspace != null
        && WorkspaceClaims.find(db, found.project(), workspace)
            .filter(offer -> offer.id().equals(found.disk().workspace()))
            .isEmpty()) {
      lack = "is not in the workspace " + workspace;
    } else if (!order.rules().equals(found.rules()) && !order.rules().equals(Rules.STANDARD)) {
      lack = "has another profile or other flags";
    } else if (nextIsolation(db, found).isBelow(order.isolation())) {
      lack = "has only the isolation " + Json.name(found.isolation());
    } else if (order.source().chosen() && !beganAs(db, found, order.source())) {
      lack = "began with another image, snapshot or toolchains";
    }
    if (lack != null) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Sandbox %s already has that name or workspace, and it %s.".formatted(found.id(), lack),
          "Use it as it is, by its id; or stop it first; or choose another name and workspace.");
    }
  }

  /** What a sandbox that stands in cannot take on, though it is still of use without. */
  static @Nullable String unmet(SandboxRow found, StartRequest request) {
    List<String> kept = new ArrayList<>();
    if (differs(request.size(), found.resources().size())
        || differs(request.memoryMiB(), found.resources().memoryMiB())) {
      kept.add("size");
    }
    if (request.env() != null && !found.env().entrySet().containsAll(request.env().entrySet())) {
      kept.add("env");
    }
    if (differs(request.checkpoints(), found.disk().checkpoints())) {
      kept.add("checkpoints");
    }
    return kept.isEmpty()
        ? null
        : "It existed already, so these stay as they were: %s. To change them, stop it and start again."
            .formatted(String.join(", ", kept));
  }

  private static <T> boolean differs(@Nullable T asked, T had) {
    return asked != null && !asked.equals(had);
  }

  private static boolean beganAs(Sql db, SandboxRow found, Order.Source source) {
    if (source.snapshot() != null) {
      return DiskTable.beganWith(db, found.id(), source.snapshot());
    }
    Image had = found.obtained();
    return source.wish().equals(found.wish())
        || (had != null && source.image() != null && had.name().equals(source.image().name()));
  }

  private SandboxRow insert(
      Sql db,
      Caller caller,
      Order order,
      Order.Source source,
      WorkspaceClaims.@Nullable Offer workspace) {
    if (source.snapshot() != null) {
      SnapshotTable.hold(db, source.snapshot());
    }
    DiskId kept = workspace == null ? null : workspace.disk();
    SandboxDisk disk =
        new SandboxDisk(
            requireNonNullElse(kept, DiskId.random()),
            kept != null,
            source.snapshot(),
            workspace == null ? null : workspace.id(),
            order.checkpoints(),
            null,
            null);
    SandboxRow sandbox = SandboxTable.insert(db, caller, order, source, disk, context);
    StepId step =
        StepTable.add(
                db,
                sandbox.id(),
                NewStep.done(NewStep.Kind.START, caller.name(), source.words()),
                context.now())
            .id();
    order.fitting().apply(db, sandbox.id());
    if (order.parent() != null) {
      DiskTable.setParent(db, sandbox.id(), order.parent());
    }
    if (kept == null) { // Otherwise it gets a checkpoint as any step does.
      StepDisks.record(db, step, source.snapshot(), true);
    }
    return sandbox;
  }

  private static Order.Source source(Order order, WorkspaceClaims.Offer workspace) {
    Order.Source asked = order.source();
    Image image = workspace.image();
    if (image == null) {
      return asked;
    }
    // By name, since the name may by now stand for a newer image than the one that the disk pins.
    boolean same = asked.image() != null && asked.image().name().equals(image.name());
    if (asked.snapshot() != null || (asked.chosen() && !same)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The workspace %s already has files, over the image %s."
              .formatted(order.workspace(), image.name()),
          "Leave out image, toolchains and snapshot to go on with them, or name a new workspace.");
    }
    return Order.Source.of(image, null, "Start in the workspace " + order.workspace());
  }

  /** A parked sandbox wakes with its project's minimum. */
  private static Isolation nextIsolation(Sql db, SandboxRow sandbox) {
    return sandbox.status() == SandboxStatus.PARKED
        ? sandbox.isolation().atLeast(ProjectTable.minimumIsolation(db, sandbox.project()))
        : sandbox.isolation();
  }
}
