package dev.cubby.cli;

import static java.util.Objects.requireNonNull;

import dev.cubby.sdk.ClaimRequest;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.InboxClient;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.ReportClaim;
import dev.cubby.sdk.ReportPage;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "report",
    description = "Read, approve, claim and acknowledge the answers to reviews.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ReportCommand.ListReports.class,
      ReportCommand.Show.class,
      ReportCommand.Approve.class,
      ReportCommand.Dismiss.class,
      ReportCommand.Claim.class,
      ReportCommand.Acknowledge.class
    },
    footerHeading = "%nExamples:%n",
    footer = {"  cubby report ls", "  cubby report show \"$id\""})
final class ReportCommand {
  private ReportCommand() {}

  @Command(
      name = "ls",
      description = "List reports, newest first, 20 to a page.",
      footer = "  cubby report ls --json")
  static final class ListReports extends ClientCommand {
    @Option(names = "--cursor", paramLabel = "CURSOR", description = "That of the page before.")
    @Nullable String cursor;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ReportPage page = cubby.inbox().reports(cursor);
      Table table = new Table().row("ID", "SANDBOX", "VERDICT", "CREATED", "ACKNOWLEDGED", "AGENT");
      page.reports()
          .forEach(each ->
              table.row(
                  each.reportId(),
                  each.sandboxId(),
                  each.verdict(),
                  each.createdAt(),
                  each.acknowledgedAt(),
                  each.resume() == null ? null : each.resume().state()));
      output.print(page, table::toString);
      if (page.cursor() != null && !output.json) {
        Output.remark("There are more: --cursor " + page.cursor());
      }
      return 0;
    }
  }

  @Command(
      name = "show",
      description = "Print a report as a message for an agent.",
      footer = "  cubby report show \"$id\" --screenshot 1 > marked.jpg")
  static final class Show extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The report's id.")
    String id = "";

    @Option(
        names = "--screenshot",
        paramLabel = "N",
        description = "Write this screenshot instead.")
    @Nullable Integer screenshot;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      if (screenshot == null) {
        Report report = cubby.inbox().report(id);
        output.print(report, () -> Printable.lines(report.message()));
      } else {
        try (InputStream image = cubby.inbox().screenshot(id, screenshot)) {
          image.transferTo(Output.STDOUT);
        }
      }
      return 0;
    }
  }

  /** What a member decides about a guest's report. */
  abstract static class Decision extends ClientCommand {
    @Parameters(paramLabel = "ID", description = "The report's id.")
    String id = "";

    @Mixin Output output = new Output();

    abstract Report decide(InboxClient inbox);

    @Override
    int run(CubbyClient cubby) throws IOException {
      Report report = decide(cubby.inbox());
      output.print(report, () -> Printable.line(requireNonNull(report.resume()).text()));
      return 0;
    }
  }

  @Command(
      name = "approve",
      description = "Let a guest's report resume its agent. Needs the scope admin.",
      footer = "  cubby report approve \"$id\"")
  static final class Approve extends Decision {
    @Override
    Report decide(InboxClient inbox) {
      return inbox.approve(id);
    }
  }

  @Command(
      name = "dismiss",
      description = "Keep a guest's report from its agent. Needs the scope admin.",
      footer = "  cubby report dismiss \"$id\"")
  static final class Dismiss extends Decision {
    @Override
    Report decide(InboxClient inbox) {
      return inbox.dismiss(id);
    }
  }

  @Command(
      name = "claim",
      description =
          "Take the oldest report that nobody has, and print its id and the claim. Exits 1 if there"
              + " is none.",
      footer = "  read -r id claim < <(cubby report claim --wait 5m)")
  static final class Claim extends ClientCommand {
    @Option(
        names = "--conversation",
        paramLabel = "ID",
        description = "Only one that this conversation asked for.")
    @Nullable String conversation;

    @Option(names = "--sandbox", paramLabel = "ID", description = "Only one of this sandbox.")
    @Nullable String sandbox;

    @Option(
        names = "--lease",
        paramLabel = "TIME",
        converter = TimeSpan.class,
        description = "How long it is yours. Default: 5m.")
    @Nullable Duration lease;

    @Option(
        names = "--wait",
        paramLabel = "TIME",
        converter = TimeSpan.class,
        description = "How long to wait for one. Default: 0.")
    Duration wait = Duration.ZERO;

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      ReportClaim claim =
          cubby
              .inbox()
              .claim(
                  new ClaimRequest(
                      conversation,
                      sandbox,
                      lease == null ? null : lease.toMillis() / 1000.0,
                      wait.toMillis() / 1000.0));
      Report report = claim.report();
      if (report != null || output.json) {
        output.print(
            claim, () -> Printable.line(requireNonNull(report).reportId() + " " + claim.claim()));
      }
      return report == null ? 1 : 0;
    }
  }

  @Command(
      name = "ack",
      description = "Say that a claimed report is dealt with.",
      footer = "  cubby report ack \"$id\" \"$claim\"")
  static final class Acknowledge extends ClientCommand {
    @Parameters(index = "0", paramLabel = "ID", description = "The report's id.")
    String id = "";

    @Parameters(
        index = "1",
        paramLabel = "CLAIM",
        description = "What `cubby report claim` printed after it.")
    String claim = "";

    @Mixin Output output = new Output();

    @Override
    int run(CubbyClient cubby) throws IOException {
      Report report = cubby.inbox().acknowledge(id, claim);
      output.print(report, () -> Printable.line(report.reportId() + " acknowledged"));
      return 0;
    }
  }
}
