package dev.cubby.cli;

import dev.cubby.cli.host.Examination;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.HostReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reports on this machine and its installation, or has a server report on its own. */
@Command(
    name = "doctor",
    header = "Check this machine or a server's, and say how to fix what is wrong.",
    description = {
      "Names each thing that is missing or not enforced, with its remedy. Exits 1 if a check"
          + " failed; warnings alone exit 0.",
      "It asks a server, such as one on Kubernetes, if you give --url, or if CUBBY_URL is set and"
          + " this machine has no data directory."
    })
final class DoctorCommand implements Callable<Integer> {

  @Mixin Connection connection = new Connection();

  @Option(names = "--json", description = "Print the findings as JSON.")
  boolean json;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<HostReport.Check> checks;
    if (Boolean.getBoolean("cubby.client-only") || connection.isElsewhere()) {
      try (CubbyClient cubby = connection.open(Duration.ZERO)) {
        checks = cubby.doctor().checks();
      }
    } else {
      checks = Examination.of(connection.data);
    }
    boolean ready = checks.stream().noneMatch(check -> check.level() == HostReport.Level.FAILED);
    if (json) {
      Output.line(Printable.json(new HostReport(ready, checks)));
    } else {
      for (HostReport.Check check : checks) {
        Output.line(
            Printable.lines("%-8s %s: %s".formatted(check.level(), check.name(), check.detail())));
        if (check.remedy() != null) {
          Output.line(Printable.lines("%-8s %s".formatted("", check.remedy())));
        }
      }
    }
    return ready ? 0 : 1;
  }
}
