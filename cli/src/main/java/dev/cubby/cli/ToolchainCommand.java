package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Toolchain;
import dev.cubby.sdk.ToolchainList;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "toolchain",
    description = "List the languages that a start can add to its image.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = ToolchainCommand.ListToolchains.class,
    footerHeading = "%nExamples:%n",
    footer = {"  cubby toolchain ls", "  cubby start --toolchain go"})
final class ToolchainCommand {
  private ToolchainCommand() {}

  @Command(
      name = "ls",
      description = {
        "List the toolchains, and the images that already hold each.",
        "To add one, put a script NAME.sh in the data directory's toolchains folder."
      },
      footer = "  cubby toolchain ls --json")
  static final class ListToolchains extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Toolchain> toolchains = cubby.toolchains();
      Table table = new Table().row("NAME", "FROM", "IMAGES", "DESCRIPTION");
      for (Toolchain toolchain : toolchains) {
        table.row(
            toolchain.name(),
            toolchain.builtIn() ? "Cubby" : "owner",
            toolchain.images().isEmpty() ? null : String.join(", ", toolchain.images()),
            toolchain.reason() == null ? toolchain.description() : toolchain.reason());
      }
      output.print(new ToolchainList(toolchains), table::toString);
      return 0;
    }
  }
}
