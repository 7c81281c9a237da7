package dev.cubby.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A sandbox's files as trees.py saw them from inside. It shares no code with the product. */
record RecordedTree(Map<String, Facts> paths) {
  /** Only a difference in {@code substance} makes a path modified. */
  record Facts(String substance, String timeAndLinks) {}

  static RecordedTree of(Shell shell) {
    return afterRandomOperations(shell, 0, 0);
  }

  static RecordedTree afterRandomOperations(Shell shell, long seed, int count) {
    String output =
        shell.python(program() + "\nOperations(%d).run(%d)\nrecord()".formatted(seed, count));
    Map<String, Facts> paths = new TreeMap<>();
    for (String line : output.split("\n", -1)) {
      String[] fields = line.split("\t", 3);
      paths.put(fields[0], new Facts(fields[1], fields[2]));
    }
    return new RecordedTree(paths);
  }

  /** Lines such as {@code ADDED /opt/a}. */
  List<String> changesSince(RecordedTree earlier) {
    List<String> changes = new ArrayList<>();
    paths.forEach((path, facts) -> {
      Facts was = earlier.paths.get(path);
      if (was == null || !was.substance().equals(facts.substance())) {
        changes.add((was == null ? "ADDED " : "MODIFIED ") + path);
      }
    });
    for (String path : earlier.paths.keySet()) {
      String folder = path.substring(0, path.lastIndexOf('/', path.length() - 2) + 1);
      boolean wentWithItsFolder = earlier.paths.containsKey(folder) && !paths.containsKey(folder);
      if (!paths.containsKey(path) && !wentWithItsFolder) {
        changes.add("DELETED " + path);
      }
    }
    return changes;
  }

  List<String> lines() {
    return paths.entrySet().stream().map(Object::toString).toList();
  }

  private static String program() {
    try (InputStream program = RecordedTree.class.getResourceAsStream("trees.py")) {
      return new String(program.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
