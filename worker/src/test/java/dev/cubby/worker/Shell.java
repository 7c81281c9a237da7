package dev.cubby.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.Command;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.guest.ProcessStream;
import dev.cubby.core.guest.SocketGuest;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.runtime.SandboxSpec;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Runs scripts in a sandbox, through its guest. */
public record Shell(GuestAddress address, String user) {
  record Result(ProcessEvent.Exited exit, String output) {}

  public Shell(GuestAddress address) {
    this(address, "0");
  }

  static Shell start(Worker worker, SandboxSpec spec) {
    return new Shell(worker.runtime().start(spec));
  }

  Shell as(String other) {
    return new Shell(address, other);
  }

  /** The output of a script that must succeed. */
  public String run(String script) {
    return succeed(attempt(script));
  }

  String python(String program) {
    return succeed(execute("python3", program));
  }

  /** Forks until that is refused, leaves the children running, and says how many there are. */
  int forkToTheLimit() {
    return Integer.parseInt(
        python(
            """
            import os, signal
            for count in range(500):
                try:
                    if os.fork() == 0:
                        os.closerange(0, 3)
                        signal.pause()
                except BlockingIOError:
                    break
            print(count)
            """));
  }

  Result attempt(String script) {
    return execute("bash", "set -e\n" + script);
  }

  private static String succeed(Result result) {
    assertThat(result.exit().code()).as("the exit code after:%n%s", result.output()).isZero();
    return result.output();
  }

  private Result execute(String interpreter, String script) {
    Command command =
        new Command(
            List.of(interpreter),
            List.of("-c", script),
            Map.of("PATH", "/usr/sbin:/usr/bin"),
            "/",
            user,
            null,
            false,
            Duration.ofSeconds(60),
            Duration.ZERO,
            Duration.ZERO);
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try (ProcessStream stream = new SocketGuest(address).spawn(ProcessId.random(), command)) {
      while (true) {
        switch (stream.next()) {
          case ProcessEvent.Output chunk -> output.writeBytes(chunk.bytes());
          case ProcessEvent.Exited exit -> {
            return new Result(exit, output.toString(UTF_8).strip());
          }
          case ProcessEvent.Drained _ -> throw new AssertionError("Drained before its exit");
        }
      }
    }
  }
}
