package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.HostReport;
import dev.cubby.worker.Finding;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@code doctor} finds of this machine and its installation. */
public final class Examination {
  private Examination() {}

  /** {@code data} is the directory that was named, if one was. */
  public static List<HostReport.Check> of(@Nullable Path data)
      throws IOException, InterruptedException {
    DataOption option = new DataOption();
    option.data = data;
    DataDirectory directory = option.directory();
    List<Finding> findings = new ArrayList<>(enter(directory));
    findings.addAll(Checks.machine(directory));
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

  /** Anyone may look at root's installation. For their own, they look from where it runs. */
  private static List<Finding> enter(DataDirectory directory)
      throws IOException, InterruptedException {
    try {
      Optional<Installation> installation = directory.installation();
      if (installation.isEmpty() || directory.subordinateIds().isPresent()) {
        Rootless.becomeRoot(directory);
      }
      if (installation.isPresent()) {
        Rootless.mountRunFolder(directory, installation.get());
      }
      return List.of();
    } catch (CubbyException e) {
      return e.code() == ErrorCode.FORBIDDEN ? List.of(Checks.failed("rootless", e)) : List.of();
    }
  }
}
