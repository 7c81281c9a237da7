package dev.cubby.cli.host;

import dev.cubby.sdk.HostReport;
import dev.cubby.worker.Finding;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code doctor} finds of this machine and its installation. */
public final class Examination {
  private Examination() {}

  /** {@code data} is the directory that was named, if one was. */
  public static List<HostReport.Check> of(@Nullable Path data) throws IOException {
    DataOption option = new DataOption();
    option.data = data;
    DataDirectory directory = option.directory();
    List<Finding> findings = new ArrayList<>(Checks.machine(directory));
    findings.addAll(Checks.settings(directory, System.getenv()));
    findings.addAll(Checks.processes(directory));
    return findings.stream()
        .map(found ->
            new HostReport.Check(
                found.name(),
                HostReport.Level.valueOf(found.level().name()),
                found.detail(),
                found.remedy()))
        .toList();
  }
}
