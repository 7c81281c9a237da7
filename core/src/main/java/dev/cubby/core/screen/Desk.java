package dev.cubby.core.screen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cubby.core.call.Context;
import dev.cubby.core.call.Futures;
import dev.cubby.core.guest.Command;
import dev.cubby.core.guest.GuestFiles;
import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.guest.ProcessStream;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.sandbox.Running;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.OutputStreamName;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Runs the default image's tools in one sandbox, for Cubby. They are no commands of the caller's,
 * so they have no log, and none of the sandbox's variables.
 */
record Desk(Running sandbox, Executor background) {
  static final Duration QUICK = Duration.ofSeconds(15);

  private static final String ROOT = "0";
  private static final int MAX_OUTPUT_BYTES = 1 << 20;
  private static final Duration KILL_GRACE = Duration.ofSeconds(1);

  /** What a guest has beyond a tool's own time to say that it is over. */
  private static final Duration SPARE_TIME = Duration.ofSeconds(10);

  /** How a tool ended. */
  @SuppressWarnings("ArrayRecordComponent") // Handed on without a copy; never compared.
  record Outcome(ProcessEvent.Exited exit, byte[] stdout, String stderr) {
    boolean succeeded() {
      return exit.code() == 0;
    }

    String text() {
      return new String(stdout, UTF_8).strip();
    }

    String why() {
      if (exit.timedOut()) {
        return "it took too long";
      }
      if (exit.outOfMemory()) {
        return "the sandbox ran out of memory";
      }
      return stderr.isBlank()
          ? "it exited with " + exit.code()
          : Texts.abbreviate(stderr.strip().replace("\0", ""), 400);
    }
  }

  /** Throws unless the sandbox's image has a screen. */
  static Desk in(Running sandbox, Context context) {
    LiveScreens.requireScreen(sandbox.row());
    return new Desk(sandbox, context.background());
  }

  /** A free path for a capture, in memory, so that no checkpoint holds it. */
  static String scratch(String extension) {
    return "/dev/shm/cubby-" + Ids.randomText(12) + extension;
  }

  GuestFiles files() {
    return sandbox.guest().files(ROOT);
  }

  /** What cannot be removed goes with the sandbox's processes. */
  void discard(String path) {
    try {
      sandbox.guest().trees(ROOT).remove(path);
    } catch (CubbyException _) {
      // The caller has a failure of its own to report, or all that it wanted.
    }
  }

  /** Whether the screen runs. Asking does not start it. */
  boolean isOn() {
    try {
      var _ = files().stat("/run/cubby/screen/ready");
      return true;
    } catch (CubbyException _) {
      return false;
    }
  }

  /**
   * Runs a tool that must succeed.
   *
   * @param doing ends the sentence "Cubby could not …"
   */
  Outcome run(String doing, Duration timeout, List<String> argv) {
    Outcome outcome = attempt(timeout, argv);
    if (!outcome.succeeded()) {
      throw failure(doing, outcome);
    }
    return outcome;
  }

  Outcome attempt(Duration timeout, List<String> argv) {
    return await(spawn(ProcessId.random(), timeout, argv), timeout);
  }

  ProcessStream spawn(ProcessId id, Duration timeout, List<String> argv) {
    Map<String, String> env =
        Map.of(
            "PATH",
            "/usr/bin:/bin",
            "LANG",
            "C.UTF-8",
            "DISPLAY",
            ":0",
            "TMPDIR",
            "/dev/shm",
            "HOME",
            "/dev/shm");
    return sandbox
        .guest()
        .spawn(
            id,
            new Command(
                argv.subList(0, 1),
                argv.subList(1, argv.size()),
                env,
                "/usr/lib/cubby",
                ROOT,
                null,
                false,
                timeout,
                KILL_GRACE,
                Duration.ZERO));
  }

  /** Reads a tool to its end, and lets the guest forget it. */
  Outcome await(ProcessStream stream, Duration timeout) {
    CompletableFuture<Outcome> reading =
        CompletableFuture.supplyAsync(() -> read(stream), background);
    try (stream) {
      if (!Futures.await(reading, timeout.plus(SPARE_TIME))) {
        throw new CubbyException(
            ErrorCode.UNAVAILABLE,
            "Sandbox %s stopped answering.".formatted(sandbox.row().id()),
            "Look at its status, then try again.");
      }
      return reading.join();
    }
  }

  CubbyException failure(String doing, Outcome outcome) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "Cubby could not %s in sandbox %s: %s".formatted(doing, sandbox.row().id(), outcome.why()),
        "Check that the sandbox has memory and processes to spare, and still has its image's"
            + " programs; then try again.");
  }

  private static Outcome read(ProcessStream stream) {
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    OutputCursor end = OutputCursor.START;
    ProcessEvent.Exited exit = null;
    while (true) {
      switch (stream.next()) {
        case ProcessEvent.Output output -> {
          ByteArrayOutputStream kept = output.stream() == OutputStreamName.STDOUT ? stdout : stderr;
          kept.write(
              output.bytes(), 0, Math.min(output.bytes().length, MAX_OUTPUT_BYTES - kept.size()));
          end = end.with(output.stream(), output.end());
          stream.acknowledge(end);
        }
        case ProcessEvent.Exited exited -> exit = exited;
        case ProcessEvent.Drained() -> {
          stream.release();
          return new Outcome(requireNonNull(exit), stdout.toByteArray(), stderr.toString(UTF_8));
        }
      }
    }
  }
}
