package dev.cubby.cli.local;

import java.nio.file.Files;
import java.nio.file.Path;

/** The data directory of those who name none. The launcher has the same rule. */
public final class StandardData {
  public static final String HELP =
      "Default: CUBBY_DATA, else /var/lib/cubby for root and ~/.local/share/cubby for others.";

  private static final Path ROOTS = Path.of("/var/lib/cubby");

  private StandardData() {}

  /** A user who has no installation of their own is taken to mean root's, if that exists. */
  public static Path directory() {
    Path own = Path.of(System.getProperty("user.home"), ".local/share/cubby");
    boolean root = System.getProperty("user.name").equals("root");
    return root || (Files.exists(ROOTS) && Files.notExists(own)) ? ROOTS : own;
  }
}
