package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxPage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "ls",
    description = "List the project's sandboxes, newest first.",
    footer = {"  cubby ls", "  cubby ls --all --json", "  cubby stop $(cubby ls -q)"})
final class ListCommand extends ClientCommand {
  @Option(
      names = {"-a", "--all"},
      description = "Include those that have ended.")
  boolean all;

  @Option(
      names = {"-q", "--quiet"},
      description = "Print only their ids.")
  boolean quiet;

  @Mixin Output output = new Output();

  @Override
  int run(CubbyClient cubby) throws IOException {
    List<Sandbox> sandboxes = new ArrayList<>();
    String cursor = null;
    do {
      SandboxPage page = cubby.list(all, cursor);
      sandboxes.addAll(page.sandboxes());
      cursor = page.cursor();
    } while (cursor != null);

    if (quiet && !output.json) {
      for (Sandbox sandbox : sandboxes) {
        Output.line(Printable.line(sandbox.id()));
      }
    } else {
      output.print(new SandboxPage(sandboxes, null), () -> table(sandboxes));
    }
    return 0;
  }

  private static String table(List<Sandbox> sandboxes) {
    Table table = new Table().row("ID", "NAME", "STATUS", "LAST USED", "GOAL");
    for (Sandbox sandbox : sandboxes) {
      table.row(
          sandbox.id(), sandbox.name(), sandbox.status(), sandbox.lastUsedAt(), sandbox.goal());
    }
    return table.toString();
  }
}
