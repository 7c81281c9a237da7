package dev.cubby.core.shell;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Times;
import dev.cubby.core.process.Polls;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commands for the shell toolset: each in the foreground until its call returns, with one merged
 * output.
 */
public final class Sessions {
  private static final int TIMED_OUT = 124;
  private static final int KILLED = 137;
  private static final int CHILDREN_NAMED = 20;
  private static final Duration MILLISECOND = Duration.ofMillis(1);
  private static final Duration DEFAULT_YIELD = Duration.ofSeconds(10);

  /** Many clients give up at 60 s, and a reply that they miss takes the session's id with it. */
  private static final Duration LONGEST_YIELD = Duration.ofSeconds(55);

  private final Sandboxes sandboxes;
  private final Processes processes;
  private final Polls polls;

  public Sessions(Sandboxes sandboxes, Processes processes, Polls polls) {
    this.sandboxes = sandboxes;
    this.processes = processes;
    this.polls = polls;
  }

  /** Runs a command, and returns at its end or once the yield is over. */
  public Session run(
      Caller caller,
      String sandbox,
      String command,
      @Nullable String cwd,
      @Nullable Long yieldMillis,
      @Nullable Long timeoutMillis) {
    long deadline = System.nanoTime() + patience(yieldMillis).toNanos();
    Duration timeout =
        requireNonNullElse(Times.limit("timeout_ms", timeoutMillis, MILLISECOND), Duration.ZERO);
    Running running = sandboxes.use(caller, sandbox);
    String id = running.row().id().value();
    ExecRequest request =
        ExecRequest.shell(command)
            .cwd(cwd)
            .mergeOutput(true)
            .timeout(timeout)
            .waitUpTo(Duration.ofNanos(Math.max(0, deadline - System.nanoTime())))
            .tailBytes(0)
            .build();
    String execId = processes.exec(caller, id, request).execId();
    polls.moveToBackground(execId); // Or a forgotten server would keep its sandbox for ever.
    return session(polls.take(caller, id, execId, Duration.ZERO), running.notice());
  }

  /** Returns once there is new output, the command has ended, or the yield is over. */
  public Session poll(Caller caller, String sandbox, String session, @Nullable Long yieldMillis) {
    return session(polls.take(caller, sandbox, session, patience(yieldMillis)), null);
  }

  /** Ends a command's whole tree: TERM, then KILL. Safe to repeat. */
  public Session stop(Caller caller, String sandbox, String session, boolean dryRun) {
    if (dryRun) {
      caller.require(Scope.WRITE);
      Polls.Poll seen = polls.peek(caller, sandbox, session);
      return session(seen, "Dry run: " + victims(caller, sandbox, seen));
    }
    processes.stop(caller, sandbox, session, false, 0);
    return session(polls.take(caller, sandbox, session, Duration.ZERO), null);
  }

  private String victims(Caller caller, String sandbox, Polls.Poll seen) {
    if (seen.status() != ProcessStatus.RUNNING && !seen.leftChildren()) {
      return "nothing runs under it.";
    }
    String children =
        processes.list(caller, sandbox).processes().stream()
            .filter(process -> process.execId().equals(seen.execId()))
            .flatMap(process -> process.children().stream())
            .limit(CHILDREN_NAMED)
            .map(child -> child.pid() + " " + Texts.abbreviate(child.command(), 100))
            .collect(Collectors.joining("; "));
    return "a stop would end all its processes%s."
        .formatted(children.isEmpty() ? "" : ": " + children);
  }

  private static Duration patience(@Nullable Long yieldMillis) {
    if (yieldMillis == null) {
      return DEFAULT_YIELD;
    }
    if (yieldMillis < 0) {
      throw CubbyException.invalid("yield_time_ms is negative.", "Pass a number from 0 to 60000.");
    }
    return Duration.ofMillis(Math.min(yieldMillis, LONGEST_YIELD.toMillis()));
  }

  private static Session session(Polls.Poll poll, @Nullable String notice) {
    Integer exitCode =
        switch (poll.status()) {
          case RUNNING, UNKNOWN -> null;
          case EXITED -> poll.exitCode();
          case TIMED_OUT -> TIMED_OUT;
          case STOPPED -> requireNonNullElse(poll.exitCode(), KILLED);
        };
    String message =
        Stream.of(notice, poll.reason(), remark(poll))
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "));
    return new Session(
        poll.status() == ProcessStatus.RUNNING ? Session.Status.RUNNING : Session.Status.EXITED,
        poll.execId(),
        exitCode,
        poll.more(),
        message.isEmpty() ? null : message,
        poll.output());
  }

  private static @Nullable String remark(Polls.Poll poll) {
    if (poll.outOfMemory()) {
      return "Out of memory: it was killed at the sandbox's limit. Use less, or destroy the sandbox"
          + " and create one with more memory in the same workspace.";
    }
    return switch (poll.status()) {
      case RUNNING, STOPPED -> null;
      case EXITED ->
          poll.leftChildren()
              ? "Processes that it started may still run; they can be polled and stopped by its"
                  + " session_id."
              : null;
      case TIMED_OUT -> "It reached timeout_ms, and was killed with its children.";
      case UNKNOWN -> "Its outcome is unknown; check its effects before you run it again.";
    };
  }
}
