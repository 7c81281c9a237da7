package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "kill",
    description = {"Stop a command and all that it started.", "They get TERM first, then KILL."},
    footer = {
      "  server=$(cubby exec dev --background -- npm start)",
      "  cubby kill dev \"$server\""
    })
final class KillCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();

  @Parameters(
      index = "1",
      paramLabel = "PROCESS",
      description = "The command's id, from ps or exec.")
  String execId = "";

  @Option(names = "--dry-run", description = "Only say what would be stopped.")
  boolean dryRun;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    ProcessClient process = target.in(cubby).process(execId);
    ExecResult result = dryRun ? process.stopDryRun() : process.stop();
    String detail = dryRun && result.message() != null ? ": " + result.message() : "";
    output.print(
        result, () -> Printable.line(result.execId() + " " + Json.name(result.status()) + detail));
    return 0;
  }
}
