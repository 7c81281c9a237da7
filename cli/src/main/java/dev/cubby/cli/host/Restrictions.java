package dev.cubby.cli.host;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Kernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The ways in which a machine keeps ordinary users from making user namespaces. */
final class Restrictions {
  private record Switch(String sysctl, String refusing, String allowing, String meaning) {}

  private static final List<Switch> SWITCHES =
      List.of(
          new Switch("user.max_user_namespaces", "0", "65536", "This machine allows none"),
          new Switch(
              "kernel.unprivileged_userns_clone",
              "0",
              "1",
              "This machine allows them only to root"),
          new Switch(
              "kernel.apparmor_restrict_unprivileged_userns",
              "1",
              "0",
              "AppArmor restricts them here, as Ubuntu does from 23.10"));

  private Restrictions() {}

  /**
   * Explains a namespace that could not be made or used.
   *
   * @param sysctls {@code /proc/sys}
   * @param words those of the program that failed
   */
  static CubbyException explain(Path sysctls, String words) throws IOException {
    String need = "Without root, Cubby needs user namespaces. ";
    for (Switch each : SWITCHES) {
      Path file = sysctls.resolve(each.sysctl.replace('.', '/'));
      if (Files.isReadable(file) && Kernel.read(file).equals(each.refusing)) {
        return new CubbyException(
            ErrorCode.FORBIDDEN,
            need + each.meaning + ".",
            ("Run Cubby with sudo. Or allow them to every user: echo %s=%s | sudo tee"
                    + " /etc/sysctl.d/90-user-namespaces.conf; sudo sysctl --system")
                .formatted(each.sysctl, each.allowing));
      }
    }
    return new CubbyException(
        ErrorCode.FORBIDDEN,
        need + "Making one failed: %s.".formatted(words),
        "Run Cubby with sudo. In a container, it must be privileged.");
  }
}
