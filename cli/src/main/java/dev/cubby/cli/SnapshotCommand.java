package dev.cubby.cli;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.SnapshotList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "snapshot",
    description = {
      "Manage the project's named snapshots.",
      "`cubby checkpoint save --name` makes one."
    },
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      SnapshotCommand.ListSnapshots.class,
      SnapshotCommand.Remove.class,
      ExportSnapshotCommand.class,
      ImportSnapshotCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby snapshot ls", "  cubby snapshot rm prepared"})
final class SnapshotCommand {
  private SnapshotCommand() {}

  @Command(
      name = "ls",
      description = "List the named snapshots, newest first.",
      footer = "  cubby snapshot ls --json")
  static final class ListSnapshots extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Snapshot> snapshots = cubby.snapshots().list();
      Table table = new Table().row("ID", "CREATED", "SIZE", "IMAGE", "NAME");
      for (Snapshot each : snapshots) {
        String size = each.bytes() == null ? null : Texts.bytes(each.bytes());
        table.row(each.id(), each.createdAt(), size, each.image(), each.name());
      }
      output.print(new SnapshotList(snapshots), table::toString);
      return 0;
    }
  }

  @Command(
      name = "rm",
      description = {
        "Delete named snapshots.",
        "Sandboxes that started from them keep their files."
      },
      footer = "  cubby snapshot rm --dry-run prepared")
  static final class Remove extends EachCommand {
    @Parameters(arity = "1..*", paramLabel = "SNAPSHOT", description = "A snapshot's name or id.")
    List<String> targets = new ArrayList<>();

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Override
    List<String> targets() {
      return targets;
    }

    @Override
    void runOn(CubbyClient cubby, String target) throws IOException {
      Removal removal =
          dryRun ? cubby.snapshots().deleteDryRun(target) : cubby.snapshots().delete(target);
      String outcome =
          dryRun ? " stays. Deleting it would lose: " + removal.wouldLose() : " deleted";
      output.print(removal, () -> Printable.line(removal.id() + outcome));
    }
  }
}
