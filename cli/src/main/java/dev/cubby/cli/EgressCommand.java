package dev.cubby.cli;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Egress;
import dev.cubby.sdk.EgressRules;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "egress",
    description = "Limit where the project's sandboxes, or one of them, may connect.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {EgressCommand.Show.class, EgressCommand.SetRules.class},
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby egress set --allow 'github.com,*.npmjs.org'",
      "  cubby egress set dev --mode none"
    })
final class EgressCommand {
  private EgressCommand() {}

  /** A command about a sandbox's rules, or else the project's. */
  abstract static class OnRules extends ClientCommand {
    @Parameters(
        arity = "0..1",
        paramLabel = "SANDBOX",
        description = "Its id or name. Default: the whole project.")
    @Nullable String sandbox;

    @Mixin Output output = new Output();

    int show(EgressRules project) throws IOException {
      output.print(
          project, new Table().whole(1).row("Project", EgressOptions.describe(project))::toString);
      return 0;
    }

    int show(Egress both) throws IOException {
      output.print(
          both,
          new Table()
                  .whole(1)
                  .row("Project", EgressOptions.describe(both.project()))
                  .row("Sandbox", EgressOptions.describe(both.sandbox()))
              ::toString);
      return 0;
    }
  }

  @Command(
      name = "show",
      description = "Show the rules. A connection must pass the project's and the sandbox's.",
      footer = "  cubby egress show dev")
  static final class Show extends OnRules {
    @Override
    int run(CubbyClient cubby) throws IOException {
      return sandbox == null
          ? show(cubby.projects().egress())
          : show(cubby.sandbox(sandbox).egress());
    }
  }

  @Command(
      name = "set",
      description = "Replace the rules. That holds at once, also for open connections.",
      footer = {"  cubby egress set --deny '*.example.com'", "  cubby egress set dev --mode open"})
  static final class SetRules extends OnRules {
    @Option(names = "--mode", paramLabel = "MODE", description = EgressOptions.MODE)
    EgressRules.@Nullable Mode mode;

    @Mixin EgressOptions options = new EgressOptions();

    @Override
    int run(CubbyClient cubby) throws IOException {
      EgressRules rules = options.rules(mode);
      if (rules == null) {
        throw CubbyException.invalid(
            "No rules were given.",
            "Use --allow, --deny or --mode; --mode open takes all rules away.");
      }
      return sandbox == null
          ? show(cubby.projects().setEgress(rules))
          : show(cubby.sandbox(sandbox).setEgress(rules));
    }
  }
}
