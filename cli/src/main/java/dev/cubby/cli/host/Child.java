package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps the worker or the server running. */
final class Child {
  /** Ends before Cubby has ever been ready mean a fault that another try will not cure. */
  static final int FIRST_START_TRIES = 3;

  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
  private static final Duration STEADY = Duration.ofSeconds(10);
  private static final Duration LAST_WORDS = Duration.ofMillis(500);

  private final Role role;
  private final Installation installation;
  private final ProcessBuilder command;
  private final Launch launch;
  private final PrintStream log;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private @Nullable Process process;

  Child(
      Role role,
      Installation installation,
      ProcessBuilder command,
      Launch launch,
      PrintStream log) {
    this.role = role;
    this.installation = installation;
    this.command = command;
    this.launch = launch;
    this.log = log;
  }

  /**
   * Runs the process again whenever it ends, until {@link #stop}.
   *
   * @throws CubbyException if it keeps ending and Cubby has never been ready
   */
  void keepRunning(BooleanSupplier hasBeenReady) throws InterruptedException {
    Duration pause = SHORTEST_PAUSE;
    for (int tries = 1; ; tries++) {
      long started = System.nanoTime();
      String outcome = runOnce();
      if (stopped.getCount() == 0) {
        return;
      }
      if (tries >= FIRST_START_TRIES && !hasBeenReady.getAsBoolean()) {
        throw new CubbyException(
            ErrorCode.UNAVAILABLE,
            "The %s cannot start: on the last of %d tries it %s."
                .formatted(role.label(), tries, outcome),
            "Fix what it reported above; cubby doctor checks this machine.");
      }
      if (System.nanoTime() - started > STEADY.toNanos()) {
        pause = SHORTEST_PAUSE;
      }
      log.printf(
          "The %s %s. Starting it again in %d ms.%n", role.label(), outcome, pause.toMillis());
      if (stopped.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
        return;
      }
      pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }
  }

  /** Returns once the process has ended for good. Safe to repeat, from any thread. */
  synchronized void stop() throws IOException, InterruptedException {
    stopped.countDown();
    if (process != null) {
      role.stop(process.toHandle());
    }
    Files.deleteIfExists(role.pidFile(installation));
  }

  /** Says how it ended, as the rest of a sentence. */
  private String runOnce() throws InterruptedException {
    Process started;
    synchronized (this) {
      if (stopped.getCount() == 0) {
        return "was stopped";
      }
      try {
        started = command.start();
      } catch (IOException e) {
        return "could not be run (%s)".formatted(e.getMessage());
      }
      process = started;
      introduce(started);
    }
    Thread relay = Thread.ofPlatform().daemon().start(() -> relay(started.getInputStream()));
    int code = started.waitFor();
    // Bounded, because a program that it started can hold the pipe open.
    relay.join(LAST_WORDS);
    return code > 128 ? "was ended by signal " + (code - 128) : "exited with code " + code;
  }

  /** Its input then stays open: the end of it is how the process learns that we were killed. */
  private void introduce(Process started) {
    try {
      role.record(installation, started.pid());
      OutputStream input = started.getOutputStream();
      input.write((Json.MAPPER.writeValueAsString(launch) + "\n").getBytes(UTF_8));
      input.flush();
    } catch (IOException e) {
      log.printf("The %s could not be set up: %s%n", role.label(), e.getMessage());
      started.toHandle().destroy();
    }
  }

  private void relay(InputStream output) {
    try (output) {
      output.transferTo(log);
    } catch (IOException e) {
      log.printf("Some of the %s's output was lost: %s%n", role.label(), e.getMessage());
    }
  }
}
