package dev.cubby.cli;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.Workspace;
import dev.cubby.sdk.WorkspaceClient;
import dev.cubby.sdk.WorkspaceList;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "workspace",
    description = "List, archive, restore and delete workspaces.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      WorkspaceCommand.Create.class,
      WorkspaceCommand.ListAll.class,
      WorkspaceCommand.Archive.class,
      WorkspaceCommand.Restore.class,
      WorkspaceCommand.Remove.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby start --workspace thesis", "  cubby workspace ls"})
final class WorkspaceCommand {
  private WorkspaceCommand() {}

  @Command(
      name = "create",
      description = "Make an empty workspace and print its id.",
      footer = "  cubby workspace create thesis")
  static final class Create extends ClientCommand {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "A name to find it by.")
    @Nullable String name;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Workspace workspace = cubby.workspaces().create(name);
      output.print(workspace, () -> Printable.line(workspace.id()));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the project's workspaces, newest first.",
      footer = "  cubby workspace ls --json")
  static final class ListAll extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Workspace> workspaces = cubby.workspaces().list();
      Table table = new Table().row("ID", "NAME", "STATUS", "SIZE", "SANDBOX", "RETAINED UNTIL");
      for (Workspace each : workspaces) {
        table.row(
            each.id(),
            each.name(),
            each.status(),
            each.bytes() == null ? null : Texts.bytes(each.bytes()),
            each.sandboxId(),
            each.retainedUntil());
      }
      output.print(new WorkspaceList(workspaces), table::toString);
      return 0;
    }
  }

  /** Asks for a move again and again, until the server has finished it. */
  abstract static class Move extends ClientCommand {
    @Parameters(paramLabel = "WORKSPACE", description = "A workspace's id or name.")
    String target = "";

    @Mixin Output output = new Output();

    abstract Workspace ask(WorkspaceClient workspaces);

    @Override
    final int run(CubbyClient cubby) throws IOException {
      Workspace workspace = ask(cubby.workspaces());
      while (workspace.status() == Workspace.Status.ARCHIVING
          || workspace.status() == Workspace.Status.RESTORING) {
        Output.remark("Still %s.".formatted(Json.name(workspace.status())));
        workspace = ask(cubby.workspaces());
      }
      if (workspace.statusReason() != null) {
        Output.remark(workspace.statusReason());
      }
      String line = workspace.id() + " " + Json.name(workspace.status());
      output.print(workspace, () -> Printable.line(line));
      return 0;
    }
  }

  @Command(
      name = "archive",
      description = {
        "Compress a workspace and free its disk.",
        "No sandbox can use it until it is restored."
      },
      footer = "  cubby workspace archive thesis")
  static final class Archive extends Move {
    @Override
    Workspace ask(WorkspaceClient workspaces) {
      return workspaces.archive(target, null);
    }
  }

  @Command(
      name = "restore",
      description = "Make an archived workspace usable again.",
      footer = "  cubby workspace restore thesis")
  static final class Restore extends Move {
    @Override
    Workspace ask(WorkspaceClient workspaces) {
      return workspaces.restore(target, null);
    }
  }

  @Command(
      name = "rm",
      description = "Delete a workspace and all its files.",
      footer = "  cubby workspace rm --dry-run thesis")
  static final class Remove extends ClientCommand {
    @Parameters(paramLabel = "WORKSPACE", description = "A workspace's id or name.")
    String target = "";

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      WorkspaceClient workspaces = cubby.workspaces();
      Removal removal = dryRun ? workspaces.deleteDryRun(target) : workspaces.delete(target);
      String outcome =
          dryRun ? " stays. Deleting it would lose: " + removal.wouldLose() : " deleted";
      output.print(removal, () -> Printable.line(removal.id() + outcome));
      return 0;
    }
  }
}
