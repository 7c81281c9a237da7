package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.step.StepDisks;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Waits for sandboxes that are on their way, and says why one did not arrive. */
final class Waits {
  /** Enough for a database to come back, and not so long that a slow build holds up its caller. */
  private static final Duration SERVICES_WAIT = Duration.ofSeconds(10);

  private final Context context;
  private final Lifecycle lifecycle;

  Waits(Context context, Lifecycle lifecycle) {
    this.context = context;
    this.lifecycle = lifecycle;
  }

  /**
   * Wakes a sandbox if it rests. Returns it as ready, or as still on its way once {@code wait} is
   * over.
   *
   * @param caller null if this is no activity
   */
  SandboxRow awaitReady(@Nullable Caller caller, SandboxRow sandbox, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    SandboxRow latest = sandbox;
    while (latest.status() != SandboxStatus.READY) {
      latest.requireUnfinished();
      if (!latest.isComing()) {
        lifecycle.wake(caller, latest);
      }
      latest = awaitArrival(latest, Duration.ofNanos(deadline - System.nanoTime()));
      if (latest.isComing()) {
        break;
      }
    }
    return latest;
  }

  /** Returns a sandbox that has come or is still on its way, and throws if its start failed. */
  SandboxRow awaitArrival(SandboxRow sandbox, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    SandboxRow settled = awaitMove(sandbox, wait);
    Problem failure = settled.failure();
    if (failure != null && !settled.isComing()) {
      throw new CubbyException(
          failure.code() == ErrorCode.INTERNAL ? ErrorCode.UNAVAILABLE : failure.code(),
          "Sandbox %s is %s. It could not start: %s"
              .formatted(settled.id(), Json.name(settled.status()), failure.message()),
          failure.next());
    }
    settled.requireUnfinished();
    if (sandbox.status() != SandboxStatus.FROZEN) {
      awaitServices(settled, deadline);
    }
    return settled;
  }

  /** Gives the services of a sandbox that has just come a bounded time to come too. */
  void awaitServices(SandboxRow sandbox, long deadline) {
    if (sandbox.status() == SandboxStatus.READY) {
      lifecycle
          .wiring()
          .awaitServices(
              sandbox.id(),
              Duration.ofNanos(Math.min(deadline - System.nanoTime(), SERVICES_WAIT.toNanos())));
    }
  }

  /** Returns a sandbox that is ready or rests, and otherwise throws. It wakes nothing. */
  SandboxRow awaitSettled(SandboxRow sandbox, Duration wait) {
    SandboxRow settled = sandbox.isComing() ? awaitMove(sandbox, wait) : sandbox;
    settled.requireUnfinished();
    if (settled.isComing()) {
      throw stillComing(settled);
    }
    return settled;
  }

  /** Returns a sandbox in whatever state it has once it is no longer on its way. */
  SandboxRow awaitMove(SandboxRow sandbox, Duration wait) {
    return context
        .hints()
        .await(sandbox.id(), wait, () -> lifecycle.read(sandbox.id()), row -> !row.isComing());
  }

  /** Gives the last step's checkpoint a bounded time, so that it holds none of the next step. */
  void awaitCheckpoint(SandboxRow sandbox) {
    if (sandbox.disk().checkpoints()) {
      context.hints().changed(StepDisks.DUE);
      context
          .hints()
          .await(
              sandbox.id(),
              context.settings().get(Settings.CHECKPOINT_DELAY),
              () -> context.store().read(db -> StepDisks.due(db, sandbox.id())),
              List::isEmpty);
    }
  }

  static CubbyException stillComing(SandboxRow row) {
    return new CubbyException(
        row.status() == SandboxStatus.QUEUED ? ErrorCode.NO_CAPACITY : ErrorCode.UNAVAILABLE,
        "Sandbox %s is still %s, so nothing was done. %s"
            .formatted(row.id(), Json.name(row.status()), requireNonNullElse(row.reason(), ""))
            .strip(),
        "Retry in a moment.");
  }
}
