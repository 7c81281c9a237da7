package dev.cubby.core.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Times;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Timeouts and pauses. A timeout that kills is the sandbox's lifetime. A pause takes that away, and
 * freezes the sandbox, or parks it where its memory is not wanted.
 */
public final class Timeouts {
  private static final Logger LOG = LoggerFactory.getLogger(Timeouts.class);
  private static final Duration STANDARD = Duration.ofMinutes(5);

  private final Context context;
  private final Sandboxes sandboxes;
  private final Rests rests;
  private final E2bSandboxes found;
  private final Startups startups;

  /** A running sandbox, and whether it was paused until now. */
  public record Connected(E2bSandbox sandbox, boolean resumed) {}

  Timeouts(Context context, E2b.Needs needs, E2bSandboxes found, Startups startups) {
    this.context = context;
    this.sandboxes = needs.sandboxes();
    this.rests = needs.rests();
    this.found = found;
    this.startups = startups;
  }

  /** Counts from now, also if that is sooner. A paused sandbox is not found. */
  public void set(Caller caller, String id, @Nullable Long seconds) {
    E2bSandbox sandbox = found.find(caller, id);
    if (sandbox.isPaused()) {
      throw CubbyException.notFound(
          "Sandbox %s is paused, so it has no timeout.".formatted(id), "Connect to it first.");
    }
    set(caller, sandbox, of(seconds));
  }

  /** Throws {@code CONFLICT} if it is paused already. */
  public void pause(Caller caller, String id, boolean keepMemory) {
    caller.require(Scope.WRITE);
    E2bSandbox sandbox;
    do {
      sandbox = found.find(caller, id);
      if (sandbox.isPaused()) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "Sandbox %s is already paused.".formatted(id),
            "Connect to it to resume it.");
      }
    } while (!pause(caller, sandbox, keepMemory));
  }

  /** Resumes a paused sandbox. A running one's timeout only grows. */
  public Connected connect(Caller caller, String id, @Nullable Long seconds, boolean keepMemory) {
    caller.require(Scope.WRITE);
    Duration timeout = of(seconds);
    E2bSandbox sandbox = found.find(caller, id);
    if (sandbox.isPaused()) {
      if (!keepMemory) {
        rests.park(caller, sandbox.reference());
      }
      resume(caller, sandbox, timeout);
    } else if (sandbox.pauseAsked() || sandbox.endsAt().isBefore(context.now().plus(timeout))) {
      set(caller, sandbox, timeout);
    }
    return new Connected(found.find(caller, id), sandbox.isPaused());
  }

  /** Pauses each sandbox whose timeout is over and asks for that. Call it often. */
  public void runTimers() {
    for (E2bSandbox due :
        context.store().read(db -> E2bTable.dueToPause(db, context.holder(), context.now()))) {
      try {
        var _ = pause(due.cubby(), due, due.terms().onTimeout() == E2bSandbox.OnTimeout.FREEZE);
      } catch (CubbyException e) {
        LOG.debug("Sandbox {} was not paused", due.reference(), e);
      }
    }
    // With no timeout, it would otherwise run for as long as any of its commands.
    for (E2bSandbox woken :
        context
            .store()
            .read(
                db -> E2bTable.wokenInPause(db, context.holder(), context.now().minus(STANDARD)))) {
      rests.freezeUnused(woken.row(), "It is paused, and the calls that woke it have ceased.");
    }
  }

  /**
   * Makes a sandbox fit for a call or for traffic.
   *
   * @throws CubbyException {@code ENDED} if it has, or is paused and does not resume by itself
   */
  E2bSandbox awake(Caller caller, E2bSandbox sandbox) {
    if (sandbox.row().isOver() || (sandbox.isPaused() && !sandbox.terms().autoResume())) {
      throw gone();
    }
    if (sandbox.isPaused()) {
      resume(caller, sandbox, Collections.max(List.of(sandbox.timeout(), STANDARD)));
      return found.find(caller, sandbox.id());
    }
    startups.ensure(caller, sandbox);
    return sandbox;
  }

  void set(Caller caller, E2bSandbox sandbox, Duration timeout) {
    caller.require(Scope.WRITE);
    if (sandbox.terms().onTimeout() == E2bSandbox.OnTimeout.KILL) {
      sandboxes.renew(caller, sandbox.reference(), new RenewRequest(timeout.toSeconds(), null));
    }
    context.store().change(db -> E2bTable.setDue(db, sandbox.id(), context.now().plus(timeout)));
  }

  /** It says no more than this, since it is also the answer to a stranger. */
  static CubbyException gone() {
    return new CubbyException(
        ErrorCode.ENDED, "The sandbox was not found.", "It has ended or is paused.");
  }

  /** To Cubby, 0 is no limit; to E2B it is none left. */
  static Duration of(@Nullable Long seconds) {
    return seconds == null
        ? STANDARD
        : requireNonNullElse(
            Times.limit("timeout", seconds, Duration.ofSeconds(1)), Duration.ofSeconds(1));
  }

  private boolean pause(Caller caller, E2bSandbox sandbox, boolean keepMemory) {
    sandboxes.settled(caller, sandbox.reference());
    if (!context.store().write(db -> E2bTable.markPaused(db, sandbox, context.now()))) {
      return false;
    }
    var _ =
        keepMemory && rests.canFreeze()
            ? rests.freeze(caller, sandbox.reference())
            : rests.park(caller, sandbox.reference());
    return true;
  }

  /**
   * It wakes first, so that one which finds no room or no credits stays paused, and is not lost.
   */
  private void resume(Caller caller, E2bSandbox sandbox, Duration timeout) {
    rests.wake(caller, sandbox.reference());
    var _ = sandboxes.use(caller, sandbox.reference(), Duration.ZERO);
    set(caller, sandbox, timeout);
    startups.ensure(caller, sandbox);
  }
}
