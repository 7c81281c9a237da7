package dev.cubby.acceptance;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** An installation that is run by another launcher than the checkout's, and told of no JDK. */
final class InstalledCopy extends TestInstallation {
  private final List<String> launcher;

  InstalledCopy(List<String> launcher) throws IOException {
    super(Map.of("pool.size", "0"), _ -> {});
    this.launcher = launcher;
  }

  @Override
  ProcessBuilder launcher(String... args) {
    ProcessBuilder command = super.launcher(args).directory(new File("/"));
    command.command().removeFirst();
    command.command().addAll(0, launcher);
    command
        .environment()
        .keySet()
        .removeAll(List.of("JAVA_HOME", "CUBBY_JAVA_HOME", "CUBBY_NO_BUILD"));
    return command;
  }
}
