package dev.cubby.acceptance;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The checkout's {@code ./cubby}. */
final class Launcher {
  static final Path CHECKOUT =
      Path.of(System.getProperty("cubby.checkout", "..")).toAbsolutePath().normalize();
  static final Path SCRIPT = CHECKOUT.resolve("cubby");

  static final boolean IS_ROOT = new UnixSystem().getUid() == 0;

  private Launcher() {}

  /**
   * {@code ./cubby args}, on the jar that this build made and with none of the tester's settings.
   */
  static ProcessBuilder command(String... args) {
    ProcessBuilder builder = new ProcessBuilder(SCRIPT.toString());
    builder.command().addAll(List.of(args));
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("CUBBY_") || name.startsWith("SUDO_"));
    environment.put("CUBBY_JAVA_HOME", System.getProperty("java.home"));
    environment.put("CUBBY_NO_BUILD", "1");
    // No test may reach Docker Hub, or read the logins of whoever runs it.
    environment.put("CUBBY_IMAGE_DEFAULT_REGISTRY", "none");
    environment.put("DOCKER_CONFIG", CHECKOUT.resolve("acceptance/target/no-logins").toString());
    environment.put("XDG_CONFIG_HOME", CHECKOUT.resolve("acceptance/target/no-logins").toString());
    return builder;
  }
}
