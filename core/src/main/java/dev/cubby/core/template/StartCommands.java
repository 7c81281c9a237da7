package dev.cubby.core.template;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.call.Times;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import java.time.Duration;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a template's start command, and waits for its ready command. */
public final class StartCommands {
  /** With the start itself, below the minute after which E2B's SDKs give up. */
  private static final Duration READY_WAIT = Duration.ofSeconds(40);

  /** One step, however often it asks. */
  private static final String UNTIL_READY = "until /bin/bash -l -c \"$1\"; do sleep 0.1; done";

  private static final int QUOTED_BYTES = 600;

  private final Processes processes;
  private final Caller caller;
  private final SandboxId sandbox;
  private final UnaryOperator<ExecRequest.Builder> setting;

  /** {@code setting} gives a command its user, directory and variables. */
  public StartCommands(
      Processes processes,
      Caller caller,
      SandboxId sandbox,
      UnaryOperator<ExecRequest.Builder> setting) {
    this.processes = processes;
    this.caller = caller;
    this.sandbox = sandbox;
    this.setting = setting;
  }

  /** Throws {@code CONFLICT} if the start command fails first, or the wait is too long. */
  public void run(@Nullable String start, @Nullable String ready) {
    ExecResult started =
        start == null
            ? null
            : exec(
                bash("-l", "-c", start)
                    .note("The template's start command")
                    .background(true)
                    .keepStdinOpen(false));
    if (ready == null) {
      return;
    }
    ExecResult waiting =
        exec(
            bash("-c", UNTIL_READY, "ready", ready)
                .note("The template's ready command")
                .timeout(READY_WAIT)
                .waitUpTo(Duration.ofSeconds(1)));
    while (true) {
      if (started != null) {
        started = await(started, 0);
        if (!started.stillRunning() && !Objects.equals(started.exitCode(), 0)) {
          processes.stop(caller, sandbox.value(), waiting.execId(), false, 0);
          throw failure(
              "The template's start command exited with %s.".formatted(started.exitCode()),
              started);
        }
      }
      if (!waiting.stillRunning()) {
        break;
      }
      waiting = await(waiting, 1);
    }
    if (!Objects.equals(waiting.exitCode(), 0)) {
      throw failure(
          "The template's ready command did not succeed within %s."
              .formatted(Times.describe(READY_WAIT)),
          requireNonNullElse(started, waiting));
    }
  }

  private ExecResult exec(ExecRequest.Builder request) {
    return processes.exec(
        caller, sandbox.value(), setting.apply(request).tailBytes(QUOTED_BYTES).build());
  }

  private ExecResult await(ExecResult command, double seconds) {
    return processes.await(caller, sandbox.value(), command.execId(), seconds, QUOTED_BYTES);
  }

  private CubbyException failure(String message, ExecResult command) {
    String ending = (command.stdout() + command.stderr()).strip();
    return new CubbyException(
        ErrorCode.CONFLICT,
        ending.isEmpty() ? message : message + " The output ends:\n" + ending + "\n",
        "The rest is on the timeline of %s.".formatted(sandbox));
  }

  private static ExecRequest.Builder bash(String... arguments) {
    return ExecRequest.program(
        Stream.concat(Stream.of("/bin/bash"), Stream.of(arguments)).toList());
  }
}
