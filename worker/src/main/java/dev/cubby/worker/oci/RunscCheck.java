package dev.cubby.worker.oci;

import dev.cubby.worker.linux.Program;
import dev.cubby.worker.linux.UserNamespace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what keeps this machine from giving the isolation gvisor. */
public final class RunscCheck {
  /**
   * Debian 13's, and the oldest that is tested. Debian 12's refuses a flag of statx that ls and
   * stat pass, so that neither works in Cubby's own images.
   */
  private static final int OLDEST_RELEASE = 2024_07_29;

  private static final Pattern RELEASE = Pattern.compile("runsc version \\S*?(20\\d{6})");
  private static final Duration DEADLINE = Duration.ofSeconds(10);
  private static final String INSTALL =
      "Install gVisor's runsc, release %d or later, on Cubby's machine: the package runsc of Debian"
              .formatted(OLDEST_RELEASE)
          + " 13, or see https://gvisor.dev/docs/user_guide/install/. No restart is needed.";

  private RunscCheck() {}

  public static Optional<Obstacle> obstacle() {
    try {
      if (UserNamespace.isNested()) {
        return Optional.of(Obstacle.withoutRoot("gVisor"));
      }
      return Program.RUNSC.find().isEmpty()
          ? Optional.of(new Obstacle("runsc is not installed.", INSTALL))
          : judge(Program.RUNSC.run(List.of("--version"), "", DEADLINE));
    } catch (IOException e) {
      return Optional.of(new Obstacle("runsc does not run: " + e.getMessage() + ".", INSTALL));
    }
  }

  /** A build from source names no release, and is taken to be recent. */
  static Optional<Obstacle> judge(String version) {
    Matcher release = RELEASE.matcher(version);
    return release.find() && Integer.parseInt(release.group(1)) < OLDEST_RELEASE
        ? Optional.of(
            new Obstacle("Its runsc, release %s, is too old.".formatted(release.group(1)), INSTALL))
        : Optional.empty();
  }
}
