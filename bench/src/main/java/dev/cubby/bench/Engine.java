package dev.cubby.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that starts isolated computers and runs {@link #COMMAND} in them. */
interface Engine {
  List<String> COMMAND = List.of("bash", "-c", "echo hi");

  /** Times a new computer from the first request to the command's output, then removes it. */
  Duration startToFirstOutput() throws Exception;

  /** Starts a computer that does nothing, and returns its id. */
  String startIdle() throws Exception;

  /** Runs the command, and returns once it has the output and the exit code. */
  void exec(String id) throws Exception;

  void remove(String id) throws Exception;

  /** The processes that serve all of its computers. */
  List<ProcessHandle> daemons() throws IOException;

  /** A quick wrong answer must not count as a result. */
  static void check(String output, @Nullable Integer exitCode) {
    if (!output.equals("hi\n") || exitCode == null || exitCode != 0) {
      throw new IllegalStateException(
          "The command printed '" + output + "' and exited with " + exitCode);
    }
  }
}
