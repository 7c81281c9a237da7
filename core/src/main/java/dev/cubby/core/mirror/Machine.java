package dev.cubby.core.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The files and variables that settings come from. A file that is missing, unreadable or oversized
 * counts as empty: no tool's broken settings may keep Cubby from starting.
 */
record Machine(Path root, Path home, Map<String, String> env) {
  private static final long MAX_FILE_BYTES = 4 << 20;
  private static final int MAX_FILES = 1000;

  /** Where a path that a setting names is found. */
  Path path(String name) {
    try {
      return name.startsWith("~/")
          ? home.resolve(name.substring(2))
          : root.resolve(name.replaceFirst("^/+", ""));
    } catch (InvalidPathException e) {
      return root;
    }
  }

  /** A file's text, with Unix line ends and no byte order mark. */
  String text(Path file) {
    try {
      if (!Files.isRegularFile(file) || Files.size(file) > MAX_FILE_BYTES) {
        return "";
      }
      String text = new String(Files.readAllBytes(file), UTF_8);
      return text.replace("\uFEFF", "").replaceAll("\r\n?", "\n");
    } catch (IOException e) {
      return "";
    }
  }

  String text(String name) {
    return text(path(name));
  }

  /** The files in a folder, down to a depth, whose names match, in order of path. */
  List<Path> files(String folder, int depth, String namePattern) {
    try (Stream<Path> paths = Files.walk(path(folder), depth, FileVisitOption.FOLLOW_LINKS)) {
      return paths
          .limit(MAX_FILES)
          .filter(Files::isRegularFile)
          .filter(file -> String.valueOf(file.getFileName()).matches(namePattern))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  /** A variable that is not blank, under its upper-case or lower-case name. */
  Optional<String> variable(String name) {
    return Stream.of(name, name.toLowerCase(Locale.ROOT))
        .map(spelling -> env.getOrDefault(spelling, "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }
}
