package dev.cubby.cli.local;

import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Reads local paths as people and agents type them. */
public final class TypedPaths {
  private TypedPaths() {}

  /** Absolute, relative, or from {@code ~}. Links are followed as far as the path exists. */
  public static Path real(String text) throws IOException {
    if (text.isBlank()) {
      throw CubbyException.invalid(
          "The local path is empty.", "Name a folder; . is the current one.");
    }
    try {
      return real(
          (text.matches("(?s)~([/\\\\].*)?")
                  ? Path.of(System.getProperty("user.home"), text.substring(1))
                  : Path.of(text))
              .toAbsolutePath()
              .normalize());
    } catch (InvalidPathException e) {
      throw CubbyException.invalid(
          "That is not a path on this computer: %s.".formatted(e.getReason()),
          "Check its spelling.");
    }
  }

  private static Path real(Path path) throws IOException {
    Path parent = path.getParent();
    return parent == null || Files.exists(path)
        ? path.toRealPath()
        : real(parent).resolve(path.getFileName());
  }
}
