package dev.cubby.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Something that starts isolated computers and runs {@link #COMMAND} in them. */
interface Engine {
  List<String> COMMAND = List.of("bash", "-c", "echo hi");
  String OUTPUT = "hi\n";

  /**
   * Times a new computer from the first request to the command's output, runs {@code heard}, and
   * removes it.
   */
  Duration startToFirstOutput(Measurements.Action heard) throws Exception;

  default Duration startToFirstOutput() throws Exception {
    return startToFirstOutput(() -> {});
  }

  /** Starts a computer that does nothing, and returns its id. */
  String startIdle() throws Exception;

  /** Runs a program that must succeed, and returns its output once it also has the exit code. */
  String run(String id, List<String> argv) throws Exception;

  default void exec(String id) throws Exception {
    check(OUTPUT, run(id, COMMAND));
  }

  void remove(String id) throws Exception;

  /** The processes that serve all of its computers. */
  List<ProcessHandle> daemons() throws IOException;

  /** A quick wrong answer must not count as a result. */
  static void check(String expected, String output) {
    if (!output.equals(expected)) {
      throw new IllegalStateException(
          "A command printed '%s', not '%s'".formatted(output, expected));
    }
  }

  static String succeeded(String output, int exitCode) {
    if (exitCode != 0) {
      throw new IllegalStateException(
          "A command printed '%s' and exited with %d".formatted(output, exitCode));
    }
    return output;
  }
}
