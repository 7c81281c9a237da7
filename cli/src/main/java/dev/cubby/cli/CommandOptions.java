package dev.cubby.cli;

import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.SandboxClient;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** What run and exec share: how the words become a command, and how its end is reported. */
final class CommandOptions {
  static final String WORDS_HELP =
      "Several words are a program and its arguments, run with no shell. For pipes, && or"
          + " $VARIABLES, quote the whole line as one word, which bash then runs.";

  static final String EXIT_HELP =
      "Stdin, stdout, stderr and the exit code pass through. Exit code 124 means a timeout, and 125"
          + " that Cubby itself failed.";

  @Mixin ProcessOptions process = new ProcessOptions();
  @Mixin Output output = new Output();

  @Option(
      names = {"-t", "--terminal"},
      description = "Run in a terminal, for interactive programs.")
  boolean terminal;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = TimeSpan.class,
      description = "Kill the command after this long, such as 90s or 2h. Default: never.")
  @Nullable Duration timeout;

  @Option(names = "--note", paramLabel = "TEXT", description = "Why you run it, for the timeline.")
  @Nullable String note;

  ExecRequest.Builder request(List<String> words) {
    return process
        .applyTo(
            words.size() == 1 ? ExecRequest.shell(words.getFirst()) : ExecRequest.program(words))
        .timeout(timeout)
        .note(note);
  }

  /** Runs the command to its end, and returns the code to exit with. */
  int runIn(SandboxClient sandbox, ExecRequest.Builder request) throws IOException {
    if (!output.json) {
      return Foreground.exitCode(
          Foreground.run(sandbox, request, terminal, Output.STDOUT, Output.STDERR));
    }
    OutputStream nowhere = OutputStream.nullOutputStream();
    ExecResult ended = Foreground.run(sandbox, request, terminal, nowhere, nowhere);
    Output.line(Printable.json(sandbox.process(ended.execId()).await(Duration.ZERO)));
    return Foreground.exitCode(ended);
  }

  /** Once the command has begun, every word is its own, even one that looks like our option. */
  static final class RemainingWords implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> args, ArgSpec words, CommandSpec command) {
      words.setValue(List.copyOf(args.reversed()));
      args.clear();
    }
  }
}
