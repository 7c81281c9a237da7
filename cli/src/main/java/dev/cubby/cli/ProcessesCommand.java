package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ProcessInfo;
import dev.cubby.sdk.ProcessList;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "ps",
    description = {
      "List a sandbox's commands, newest first.",
      "LIVE counts what still runs under each, also after the command itself has ended."
    },
    footer = {"  cubby ps dev", "  cubby ps dev --json"})
final class ProcessesCommand extends ClientCommand {
  @Mixin SandboxArgument target = new SandboxArgument();
  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    ProcessList list = target.in(cubby).processes();
    output.print(list, () -> table(list.processes()));
    return 0;
  }

  private static String table(List<ProcessInfo> processes) {
    Table table = new Table().row("ID", "STATUS", "EXIT", "LIVE", "STARTED", "COMMAND");
    for (ProcessInfo process : processes) {
      table.row(
          process.execId(),
          process.status(),
          process.exitCode(),
          process.children().size(),
          process.startedAt(),
          process.cmd());
    }
    return table.toString();
  }
}
