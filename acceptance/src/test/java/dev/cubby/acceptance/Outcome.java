package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** How a program on the host ended. */
record Outcome(int exitCode, String stdout, String stderr) {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  static Outcome of(String... command) {
    return of(new ProcessBuilder(command));
  }

  static Outcome of(ProcessBuilder command) {
    return of(command, "");
  }

  static Outcome of(ProcessBuilder command, String stdin) {
    return of(command, stdin, LIMIT);
  }

  /** Runs it to its end. Files stand in for pipes, so that no stream can block another. */
  static Outcome of(ProcessBuilder command, String stdin, Duration limit) {
    try {
      Path in = Files.writeString(Files.createTempFile("cubby-test", ".in"), stdin);
      Path out = Files.createTempFile("cubby-test", ".out");
      Path err = Files.createTempFile("cubby-test", ".err");
      try {
        command.redirectInput(in.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
        Process process = command.start();
        if (!process.waitFor(limit)) {
          process.destroyForcibly();
          throw new AssertionError(command.command() + " did not end:\n" + text(out) + text(err));
        }
        return new Outcome(process.exitValue(), text(out), text(err));
      } finally {
        for (Path file : List.of(in, out, err)) {
          Files.delete(file);
        }
      }
    } catch (IOException | InterruptedException e) {
      throw new AssertionError("Could not run " + command.command(), e);
    }
  }

  /** A file as text, whatever bytes it holds. */
  static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** This outcome, once it is known to be a success. */
  Outcome succeeded() {
    assertThat(exitCode).as("the exit code, after:%n%s%s", stdout, stderr).isZero();
    return this;
  }
}
