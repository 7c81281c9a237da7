package dev.cubby.cli;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.ProjectClient;
import dev.cubby.sdk.ProjectList;
import dev.cubby.sdk.Removal;
import dev.cubby.sdk.TurnOffRequest;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "project",
    description = "List and make projects; change your key's own, and turn it off or on.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ProjectCommand.ListProjects.class,
      ProjectCommand.Create.class,
      ProjectCommand.Change.class,
      ProjectCommand.TestWebhook.class,
      ProjectCommand.Off.class,
      ProjectCommand.On.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby project ls", "  cubby project set --webhook https://ntfy.sh/your-topic"})
final class ProjectCommand {
  private ProjectCommand() {}

  /** A command whose answer is one project. */
  abstract static class OnProject extends ClientCommand {
    @Mixin Output output = new Output();

    abstract Project call(ProjectClient projects);

    @Override
    final int run(CubbyClient cubby) throws IOException {
      Project project = call(cubby.projects());
      output.print(project, () -> table(List.of(project)));
      if (project.notice() != null) {
        Output.remark(project.notice());
      }
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the projects that you can see.",
      footer = "  cubby project ls --json")
  static final class ListProjects extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Project> projects = cubby.projects().list();
      output.print(new ProjectList(projects), () -> table(projects));
      return 0;
    }
  }

  @Command(
      name = "create",
      description = "Make a project.",
      footer = "  cubby project create website && cubby key create ci --project website")
  static final class Create extends OnProject {
    @Parameters(paramLabel = "NAME", description = "Letters, digits, hyphens and underscores.")
    String name = "";

    @Override
    Project call(ProjectClient projects) {
      return projects.create(name);
    }
  }

  @Command(
      name = "set",
      description = "Change the project.",
      footer = "  cubby project set --previews members")
  static final class Change extends OnProject {
    enum Audience {
      ANYONE,
      MEMBERS
    }

    @Option(
        names = "--previews",
        paramLabel = "WHO",
        description = "Who can open its previews: anyone (who has the link) or members.")
    @Nullable Audience previews;

    @Option(
        names = "--webhook",
        paramLabel = "URL",
        description = "Where reviews and takeovers are announced; '' for nowhere.")
    @Nullable String webhook;

    @Option(
        names = "--minimum-isolation",
        paramLabel = "LEVEL",
        converter = IsolationName.class,
        description =
            "The least isolation of its sandboxes: container, gvisor or microvm. Needs an owner's"
                + " key.")
    @Nullable Isolation minimumIsolation;

    @Override
    Project call(ProjectClient projects) {
      return projects.change(
          new ProjectChange(
              previews == null ? null : previews == Audience.MEMBERS, webhook, minimumIsolation));
    }
  }

  @Command(
      name = "test-webhook",
      description = "Send an announcement now.",
      footer = "  cubby project test-webhook")
  static final class TestWebhook extends OnProject {
    @Override
    Project call(ProjectClient projects) {
      return projects.testWebhook();
    }
  }

  @Command(
      name = "off",
      description =
          "Stop the project's sandboxes, delete their artifacts and history, and refuse new ones.",
      footer = {"  cubby project off --dry-run", "  cubby project off --confirm default"})
  static final class Off extends ClientCommand {
    @Option(names = "--confirm", paramLabel = "NAME", description = "The project's name.")
    @Nullable String confirm;

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Removal removal = cubby.projects().turnOff(new TurnOffRequest(confirm, dryRun));
      output.print(
          removal,
          () ->
              Printable.line(
                  dryRun
                      ? "Turning off would lose: " + removal.wouldLose()
                      : removal.id() + " is off"));
      return 0;
    }
  }

  @Command(name = "on", description = "Let sandboxes start again.", footer = "  cubby project on")
  static final class On extends OnProject {
    @Override
    Project call(ProjectClient projects) {
      return projects.turnOn();
    }
  }

  private static String table(List<Project> projects) {
    Table table = new Table().row("NAME", "STATE", "PREVIEWS", "ISOLATION", "WEBHOOK");
    for (Project each : projects) {
      // A webhook's path is its secret.
      table.row(
          each.name(),
          each.on() ? "on" : "off",
          each.membersOnlyPreviews() ? "members" : "anyone",
          each.minimumIsolation(),
          each.webhookUrl() == null
              ? "-"
              : URI.create(each.webhookUrl()).getHost()
                  + " "
                  + requireNonNullElse(each.webhookProblem(), ""));
    }
    return table.toString();
  }
}
