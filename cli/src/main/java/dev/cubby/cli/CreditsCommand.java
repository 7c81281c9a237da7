package dev.cubby.cli;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.Credits;
import dev.cubby.sdk.CreditsChange;
import dev.cubby.sdk.CreditsList;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "credits",
    description = {
      "Show and limit what projects use.",
      "A credit is one minute of a ready sandbox of size 1."
    },
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      CreditsCommand.ListCredits.class,
      CreditsCommand.SetBalance.class,
      CreditsCommand.Add.class,
      CreditsCommand.Cap.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby credits set 6000 --project website", "  cubby credits ls"})
final class CreditsCommand {
  private CreditsCommand() {}

  /** A command that changes one project. */
  abstract static class Changing extends ClientCommand {
    @Option(names = "--project", paramLabel = "NAME", description = "Default: your own.")
    @Nullable String project;

    @Mixin Output output = new Output();

    abstract CreditsChange change();

    @Override
    final int run(CubbyClient cubby) throws IOException {
      Credits credits =
          cubby.projects().changeCredits(project == null ? change() : change().in(project));
      output.print(credits, () -> table(List.of(credits)));
      return 0;
    }
  }

  @Command(
      name = "ls",
      description = "Show each project's use, balance and cap.",
      footer = "  cubby credits ls --json")
  static final class ListCredits extends ClientCommand {
    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      List<Credits> all = cubby.projects().credits();
      output.print(new CreditsList(all), () -> table(all));
      return 0;
    }
  }

  @Command(
      name = "set",
      description = "Set a balance. When it runs out, the project's sandboxes are parked.",
      footer = {"  cubby credits set 6000", "  cubby credits set unlimited"})
  static final class SetBalance extends Changing {
    @Parameters(paramLabel = "AMOUNT", description = "A number, or unlimited.")
    String amount = "";

    @Override
    CreditsChange change() {
      return amount.strip().equalsIgnoreCase("unlimited")
          ? new CreditsChange(null, null, null, true, null)
          : CreditsChange.balance(number(amount));
    }
  }

  @Command(
      name = "add",
      description = "Add to a balance.",
      footer = "  cubby credits add 600 --project website")
  static final class Add extends Changing {
    @Parameters(paramLabel = "AMOUNT", description = "A number.")
    String amount = "";

    @Override
    CreditsChange change() {
      return CreditsChange.add(number(amount));
    }
  }

  @Command(
      name = "cap",
      description = "Cap the sandboxes that are queued, starting, ready or frozen.",
      footer = "  cubby credits cap 10")
  static final class Cap extends Changing {
    @Parameters(paramLabel = "COUNT", description = "0 takes the cap away.")
    int count;

    @Override
    CreditsChange change() {
      return CreditsChange.cap(count);
    }
  }

  private static double number(String typed) {
    if (!typed.strip().matches("\\d{1,15}(\\.\\d+)?")) {
      throw CubbyException.invalid(
          "\"%s\" is no amount of credits.".formatted(Texts.abbreviate(typed, 40)),
          "Write it as 6000 or 2.5, with no separators between thousands.");
    }
    return Double.parseDouble(typed);
  }

  private static String table(List<Credits> all) {
    Table table =
        new Table().row("PROJECT", "BALANCE", "USED", "PER MINUTE", "ACTIVE", "RECOVER BY");
    for (Credits each : all) {
      table.row(
          each.project(),
          each.balance() == null ? "unlimited" : plain(each.balance()),
          plain(each.used()),
          plain(each.perMinute()),
          each.active() + (each.maxActive() == null ? "" : " of " + each.maxActive()),
          each.recoverBy());
    }
    return table.toString();
  }

  static String plain(double credits) {
    return BigDecimal.valueOf(credits).stripTrailingZeros().toPlainString();
  }
}
