package dev.cubby.core.process;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.ProcessStatus;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One reader of a command's raw output. While it is open and does not read, the command is slowed.
 * Closing it leaves the command running. For one thread.
 */
public final class Follower implements AutoCloseable {
  private static final int HELD_PIECES = 4;

  private final Context context;
  private final ProcessId id;
  private final BlockingQueue<Output> held = new ArrayBlockingQueue<>(HELD_PIECES);
  private final Tap tap;
  private final SandboxId sandbox;
  private final Drains drains;
  private volatile boolean closed;
  private @Nullable LogTail tail;

  /** What has happened next. */
  public sealed interface Event {}

  /** Some of one stream. */
  @SuppressWarnings("ArrayRecordComponent") // Handed on without a copy; never compared.
  public record Output(OutputStreamName stream, byte[] bytes) implements Event {}

  /** The command is over, and all its output has been given. */
  public record Ended(ProcessStatus status, @Nullable Integer exitCode, @Nullable String reason)
      implements Event {}

  /** Nothing, within the time allowed. */
  public record Quiet() implements Event {}

  Follower(
      Context context,
      Drains drains,
      SandboxId sandbox,
      ProcessId id,
      Function<OutputSink, Tap> tapping) {
    this.context = context;
    this.drains = drains;
    this.sandbox = sandbox;
    this.id = id;
    this.tap = tapping.apply(this::hold);
  }

  public ProcessId id() {
    return id;
  }

  /** The command's process id in the sandbox, if this follower started it. */
  public int pid() {
    return tap.pid();
  }

  /** Throws {@code UNAVAILABLE} if some output was missed. */
  public Event next(Duration patience) {
    Output next = held.poll();
    if (next != null) {
      return next;
    }
    LogTail log = tail;
    ProcessRow process =
        context
            .hints()
            .await(
                id,
                patience,
                this::read,
                row -> !held.isEmpty() || !row.isRunning() || (log != null && log.isBehind(row)));
    boolean behind = log != null && log.isBehind(process);
    next =
        log != null && behind
            ? context
                .store()
                .read(db -> log.next(db, process))
                .map(output -> new Output(output.stream(), output.bytes()))
                .orElse(null)
            : held.poll();
    if (next != null) {
      return next;
    }
    if (log != null
        ? behind
        : tap.hasGap() || (!process.isRunning() && tap.hasMissed(process.end()))) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Some of the command's output could not be delivered.",
          "Read the log of %s, or run it again.".formatted(id));
    }
    return process.isRunning()
        ? new Quiet()
        : new Ended(
            process.status(),
            process.exitCode(),
            process.outOfMemory()
                ? "It ran out of memory."
                : process.refusal() != null ? process.refusal() : process.reason());
  }

  @Override
  public void close() {
    closed = true;
    tap.shut();
    held.clear();
    drains.leave(id, tap);
  }

  /** For a command that another server drains. That one is not slowed for this reader. */
  void readTheLog() {
    tail = new LogTail(read());
    tap.shut();
  }

  Tap tap() {
    return tap;
  }

  private ProcessRow read() {
    return context
        .store()
        .read(db -> ProcessTable.find(db, sandbox, id))
        .orElseThrow(() ->
            CubbyException.notFound(
                "Command %s is no longer known.".formatted(id), "Run it again."));
  }

  private void hold(OutputStreamName stream, byte[] bytes) {
    try {
      while (!closed && !held.offer(new Output(stream, bytes), 1, TimeUnit.SECONDS)) {
        context.hints().changedHere(id);
      }
      context.hints().changedHere(id);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
