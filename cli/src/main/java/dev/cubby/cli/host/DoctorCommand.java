package dev.cubby.cli.host;

import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.Finding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reports on this machine and its installation. */
@Command(
    name = "doctor",
    header = "Check this machine, and say how to fix what is wrong.",
    description =
        "Names each thing that is missing or not enforced, with its remedy. Exits 1 if a check"
            + " failed; warnings alone exit 0.")
public final class DoctorCommand implements Callable<Integer> {
  record Report(List<Finding> findings) {}

  @Mixin DataOption data = new DataOption();

  @Option(names = "--json", description = "Print the findings as JSON.")
  boolean json;

  @Override
  public Integer call() throws IOException {
    DataDirectory directory = data.directory();
    List<Finding> findings = new ArrayList<>(Checks.machine(directory));
    findings.addAll(Checks.settings(directory, System.getenv()));
    findings.addAll(Checks.processes(directory));
    if (json) {
      System.out.println(Json.MAPPER.writeValueAsString(new Report(findings)));
    } else {
      System.out.print(Checks.describe(findings));
    }
    return Checks.anyFailed(findings) ? 1 : 0;
  }
}
