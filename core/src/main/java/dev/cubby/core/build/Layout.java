package dev.cubby.core.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which files of a sandbox are a build's inputs, and which its outputs.
 *
 * @param dir an absolute path
 * @param out paths below {@code dir}, sorted, and none below another
 * @param leftOut the guest's patterns for all that is no input
 */
record Layout(String dir, List<String> out, List<String> leftOut) {
  /** Tools rewrite these as they work, and what matters in them follows from other files. */
  private static final List<String> USUALLY_EXCLUDED =
      List.of(".git", "node_modules", "__pycache__", ".venv");

  private static final int MAX_PATHS = 100;
  private static final int MAX_PATH_BYTES = 1000;

  /** Reads a caller's paths and patterns, so that two ways to write the same give one key. */
  static Layout of(String absoluteDir, List<String> out, List<String> exclude) {
    String dir = "/" + plain(absoluteDir);
    List<String> paths =
        typed("out", out).map(path -> output(dir, path)).distinct().sorted().toList();
    List<String> outermost =
        paths.stream()
            .filter(path -> paths.stream().noneMatch(other -> path.startsWith(other + "/")))
            .toList();
    Set<String> patterns = new LinkedHashSet<>(USUALLY_EXCLUDED);
    typed("exclude", exclude)
        .forEach(pattern -> {
          if (!pattern.startsWith("!")) {
            patterns.add(pattern);
          } else if (USUALLY_EXCLUDED.contains(plain(pattern.substring(1)))) {
            patterns.remove(plain(pattern.substring(1)));
          } else {
            throw CubbyException.invalid(
                "exclude has %s, but ! can only bring back %s."
                    .formatted(pattern, String.join(", ", USUALLY_EXCLUDED)),
                "Exclude less instead.");
          }
        });
    List<String> leftOut = new ArrayList<>();
    patterns.forEach(pattern -> leftOut.add(pattern(dir, pattern)));
    outermost.forEach(path -> leftOut.add(path.replaceAll("[*?\\[\\\\]", "\\\\$0")));
    return new Layout(dir, outermost, leftOut);
  }

  List<String> absoluteOut() {
    return out.stream().map(path -> prefix(dir) + path).toList();
  }

  private static Stream<String> typed(String field, List<String> paths) {
    if (paths.size() > MAX_PATHS
        || paths.stream().anyMatch(path -> path.getBytes(UTF_8).length > MAX_PATH_BYTES)) {
      throw CubbyException.invalid(
          "%s has more than %d entries, or one of more than %,d bytes."
              .formatted(field, MAX_PATHS, MAX_PATH_BYTES),
          "Name whole folders instead.");
    }
    return paths.stream()
        .map(path -> Texts.withoutNul(field, path).strip())
        .filter(path -> !path.isEmpty());
  }

  private static String output(String dir, String typed) {
    String path = typed.startsWith("/") ? below(dir, "/" + plain(typed)) : plain(typed);
    if (path.isEmpty() || path.startsWith("/") || climbs(path) || path.matches("~(/.*)?")) {
      throw CubbyException.invalid(
          "out has %s, which is not inside dir, %s.".formatted(typed, dir),
          "Name files or folders below dir, such as dist, or pass a dir that holds them.");
    }
    if (path.contains("*")) {
      throw CubbyException.invalid(
          "out has %s, but takes no patterns.".formatted(typed),
          "Name each file, or the folder that holds them.");
    }
    return path;
  }

  /** As in .gitignore, a pattern with no slash before its end matches at any depth. */
  private static String pattern(String dir, String typed) {
    String anchored = typed.startsWith(prefix(dir)) ? "/" + below(dir, typed) : typed;
    String whole = anchored.replaceFirst("(/\\*\\*)+/*$", "/");
    String parts = plain(whole);
    if (parts.isEmpty() || parts.equals("**") || climbs(parts)) {
      throw CubbyException.invalid(
          "exclude has %s, which is not a part of dir.".formatted(typed),
          "Write patterns such as *.log, docs/ or src/**/generated.");
    }
    boolean anywhere = !anchored.replaceFirst("/+$", "").contains("/");
    return (anywhere ? "**/" : "") + parts + (whole.endsWith("/") ? "/" : "");
  }

  /** Leaves a path as it is unless it is below {@code dir}. */
  private static String below(String dir, String path) {
    return path.startsWith(prefix(dir)) ? path.substring(prefix(dir).length()) : path;
  }

  private static String prefix(String dir) {
    return dir.equals("/") ? dir : dir + "/";
  }

  private static boolean climbs(String path) {
    return ("/" + path + "/").contains("/../");
  }

  /** Without needless dots and slashes, and with none at either end. */
  private static String plain(String path) {
    return Arrays.stream(path.split("/"))
        .filter(part -> !part.isEmpty() && !part.equals("."))
        .collect(Collectors.joining("/"));
  }
}
