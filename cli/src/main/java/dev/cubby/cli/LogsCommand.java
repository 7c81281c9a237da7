package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.SandboxClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "logs",
    description = {
      "Print a command's output, exactly as it was written.",
      "With --json, each line is one event, and the last is the result."
    },
    footer = {"  cubby logs dev", "  cubby logs -f dev \"$server\""})
final class LogsCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PROCESS",
      description = "The command's id. Default: the latest command.")
  @Nullable String execId;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on until the command ends.")
  boolean follow;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    SandboxClient sandbox = target.in(cubby);
    ExecResult result =
        sandbox.process(execId != null ? execId : latest(sandbox)).stream(
            null, follow, this::print);
    if (output.json) {
      Output.line(Printable.json(new OutputEvent(null, null, null, result.cursor(), result, null)));
    }
    return 0;
  }

  private String latest(SandboxClient sandbox) {
    return sandbox.processes().processes().stream()
        .findFirst()
        .orElseThrow(() ->
            CubbyException.notFound(
                "Sandbox " + target.idOrName + " has run no command yet.",
                "Run one with `cubby exec`."))
        .execId();
  }

  private void print(OutputEvent event) {
    try {
      if (output.json) {
        Output.line(Printable.json(event));
      } else {
        copy(event);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes an event's bytes to the stream that they came from. */
  static void copy(OutputEvent event) {
    try {
      if (event.omittedBytes() != null && event.omittedBytes() > 0) {
        Output.remark(
            event.omittedBytes() + " bytes are left out here: a log keeps its head and tail.");
      }
      if (event.data() != null) {
        (event.stream() == OutputStreamName.STDERR ? Output.STDERR : Output.STDOUT)
            .write(event.data());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
