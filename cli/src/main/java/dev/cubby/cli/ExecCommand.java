package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.SandboxClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "exec",
    customSynopsis = "cubby exec [OPTIONS] SANDBOX -- CMD...",
    description = {"Run a command in a sandbox.", CommandOptions.EXIT_HELP},
    footer = {
      "  cubby exec dev -- git status --short",
      "  cubby exec dev -- 'cd app && npm test'",
      "  cubby exec dev --ready-port 8000 -- python3 -m http.server"
    })
final class ExecCommand extends ClientCommand implements PassesExitCode {
  @Mixin SandboxArgument target = new SandboxArgument();
  @Mixin CommandOptions command = new CommandOptions();

  @Option(
      names = {"-b", "--background", "-d", "--detach"},
      description = "Leave it running, and print its id for logs and kill.")
  boolean background;

  @Option(
      names = "--ready-port",
      paramLabel = "PORT",
      description = "As --background, but return once this port accepts connections.")
  @Nullable Integer readyPort;

  @Option(
      names = "--ready-log",
      paramLabel = "TEXT",
      description = "As --background, but return once the output holds this text.")
  @Nullable String readyLog;

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "CMD",
      parameterConsumer = CommandOptions.RemainingWords.class,
      description = CommandOptions.WORDS_HELP)
  List<String> words = new ArrayList<>();

  @Override
  int run(CubbyClient cubby) throws IOException {
    SandboxClient sandbox = target.in(cubby);
    ExecRequest.Builder request = command.request(words);
    if (!background && readyPort == null && readyLog == null) {
      return command.runIn(sandbox, request);
    }
    ExecResult result =
        sandbox.exec(
            request
                .background(true)
                .readyPort(readyPort)
                .readyLog(readyLog)
                .terminal(command.terminal ? LocalTerminal.USUAL_SIZE : null)
                .build());
    command.output.print(result, () -> Printable.line(result.execId()));
    int exitCode = result.stillRunning() ? 0 : Foreground.exitCode(result);
    if (Boolean.FALSE.equals(result.ready())) {
      Output.remark("The command has not become ready. `cubby logs` shows its output.");
      return exitCode == 0 ? TIMED_OUT : exitCode;
    }
    return exitCode;
  }
}
