package dev.cubby.cli;

import dev.cubby.sdk.FileChanges;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shows changed paths, each after the letter that git would give it. */
final class ChangedPaths {
  private ChangedPaths() {}

  /** One path to a line, already {@link Printable}. */
  static String lines(FileChanges changes) {
    return entries(changes, Integer.MAX_VALUE)
        .map(Printable::line)
        .collect(Collectors.joining("\n"));
  }

  /** The first path and how many more there are, for a table's cell. */
  static String brief(FileChanges changes) {
    return changes.total() == 0 ? "nothing" : entries(changes, 1).collect(Collectors.joining(" "));
  }

  private static Stream<String> entries(FileChanges changes, int limit) {
    List<String> shown =
        Stream.of(
                marked("A ", changes.added()),
                marked("M ", changes.modified()),
                marked("D ", changes.deleted()))
            .flatMap(List::stream)
            .sorted(Comparator.comparing(entry -> entry.substring(2)))
            .limit(limit)
            .toList();
    long more = changes.total() - shown.size();
    return Stream.concat(
        shown.stream(), more > 0 ? Stream.of("and " + more + " more") : Stream.empty());
  }

  private static List<String> marked(String mark, List<String> paths) {
    return paths.stream().map(mark::concat).toList();
  }
}
