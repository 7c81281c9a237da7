package dev.cubby.core.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.Ids;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.template.Blueprint;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * A sandbox that an E2B program started.
 *
 * @param id what that program calls it, and the sandbox's name
 * @param timeout the one that it was created with
 * @param due when its timeout is or was over
 * @param pauseAsked whether it was paused and has not been resumed
 */
public record E2bSandbox(
    String id, SandboxRow row, Terms terms, Duration timeout, Instant due, boolean pauseAsked) {
  /** What the end of the timeout does. */
  public enum OnTimeout {
    KILL,
    FREEZE,
    PARK
  }

  /** What a fork inherits. With {@code autoResume}, any call or traffic ends a pause. */
  public record Terms(
      Blueprint blueprint,
      Map<String, String> metadata,
      OnTimeout onTimeout,
      boolean autoResume,
      Network network) {}

  /**
   * One that only rests for idleness is not, since any call wakes that. One that waits for room to
   * resume still is.
   */
  public boolean isPaused() {
    return pauseAsked && row.status() != SandboxStatus.READY && !row.isOver();
  }

  /** Other fronts can renew a lifetime too. */
  public Instant endsAt() {
    return terms.onTimeout() == OnTimeout.KILL ? requireNonNullElse(row.expiresAt(), due) : due;
  }

  public Blueprint blueprint() {
    return terms.blueprint();
  }

  /** What core's services take to mean it. */
  public String reference() {
    return row.id().value();
  }

  static String randomId() {
    return "i" + Ids.randomText(26);
  }

  /** For what Cubby does to it unasked. */
  Caller cubby() {
    return new Caller(row.project(), NewStep.CUBBY, Scope.WRITE, null);
  }
}
