package dev.cubby.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.EnvironmentList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "environment",
    description = "Name sets of variables, secrets and private endpoints for sandboxes.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      EnvironmentCommand.SetEnvironment.class,
      EnvironmentCommand.ListEnvironments.class,
      EnvironmentCommand.Remove.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby environment set staging --endpoint db.corp.example:5432",
      "  cubby start --environment staging"
    })
final class EnvironmentCommand {
  private EnvironmentCommand() {}

  @Command(
      name = "set",
      description = {
        "Make an environment, or replace all of one.",
        "Its endpoints hold at once, and its variables for new sandboxes."
      },
      footer =
          "  cubby environment set staging -e PGHOST=db.corp.example --endpoint"
              + " db.corp.example:5432")
  static final class SetEnvironment extends ClientCommand {
    @Parameters(paramLabel = "NAME", description = "The environment's name.")
    String name = "";

    @Mixin Variables variables = new Variables();

    @Option(
        names = "--endpoint",
        paramLabel = "HOST:PORT",
        split = ",",
        description = "A private address that its sandboxes may reach. Repeatable.")
    List<String> endpoints = new ArrayList<>();

    @Option(
        names = "--secret",
        paramLabel = "NAME",
        split = ",",
        description = "A secret that its new sandboxes get. Repeatable.")
    List<String> secrets = new ArrayList<>();

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Environment environment =
          cubby.environments().set(new Environment(name, variables.values(), endpoints, secrets));
      output.print(environment, () -> table(List.of(environment)));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "List the environments.",
      footer = "  cubby environment ls --json")
  static final class ListEnvironments extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Environment> environments = cubby.environments().list();
      output.print(new EnvironmentList(environments), () -> table(environments));
      return 0;
    }
  }

  @Command(
      name = "rm",
      description = "Delete an environment. Its sandboxes lose its endpoints.",
      footer = "  cubby environment rm staging")
  static final class Remove extends ClientCommand {
    @Parameters(paramLabel = "NAME", description = "The environment's name.")
    String name = "";

    @Option(names = "--dry-run", description = "Only say what would be lost.")
    boolean dryRun;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      output.removal(
          dryRun ? cubby.environments().deleteDryRun(name) : cubby.environments().delete(name));
      return 0;
    }
  }

  private static String table(List<Environment> environments) {
    Table table = new Table().row("NAME", "VARIABLES", "SECRETS", "ENDPOINTS").whole(3);
    environments.forEach(each ->
        table.row(
            each.name(),
            String.join(", ", requireNonNull(each.env()).keySet()),
            String.join(", ", requireNonNullElse(each.secrets(), List.of())),
            String.join(", ", requireNonNull(each.endpoints()))));
    return table.toString();
  }
}
