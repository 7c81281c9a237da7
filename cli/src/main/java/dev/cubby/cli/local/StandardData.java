package dev.cubby.cli.local;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The data directory of those who name none. The launcher has the same rule. */
public final class StandardData {
  public static final String HELP =
      "Default: CUBBY_DATA, else /var/lib/cubby for root and ~/.local/share/cubby for others.";

  private static final Path ROOTS = Path.of("/var/lib/cubby");

  private StandardData() {}

  /** For a user, the one that runs; else their own, unless only root's exists. */
  public static Path directory() {
    Path own = Path.of(System.getProperty("user.home"), ".local/share/cubby");
    if (System.getProperty("user.name").equals("root")) {
      return ROOTS;
    }
    return Stream.of(own, ROOTS)
        .filter(data -> Files.exists(data.resolve("server.url")))
        .findFirst()
        .or(() -> Stream.of(own, ROOTS).filter(Files::exists).findFirst())
        .orElse(own);
  }
}
