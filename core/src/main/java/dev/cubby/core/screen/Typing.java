package dev.cubby.core.screen;

import dev.cubby.sdk.CubbyException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The commands that type a text. X types only what is on its keyboard, so other characters borrow
 * free keys. xdotool would change one key for each, and a program that lags then reads the wrong
 * one.
 */
final class Typing {
  /** The keys that have no symbol in the screen's layout. */
  private static final List<Integer> FREE =
      List.of(
          93, 97, 103, 120, 132, 149, 154, 168, 178, 183, 184, 197, 202, 217, 219, 222, 230, 248);

  private Typing() {}

  static List<List<String>> commands(String typed) {
    // X has a key for a carriage return, and none that programs take for a line feed.
    String text = typed.replaceAll("\r?\n", "\r");
    if (text.chars()
        .anyMatch(character ->
            Character.isISOControl(character) && character != '\r' && character != '\t')) {
      throw CubbyException.invalid(
          "text holds a control character.", "Press such keys with the action key.");
    }
    List<List<String>> commands = new ArrayList<>();
    Map<Integer, Integer> borrowed = new LinkedHashMap<>();
    List<String> keys = new ArrayList<>();
    for (int character : text.codePoints().toArray()) {
      if (character > '~' && !borrowed.containsKey(character)) {
        if (borrowed.size() == FREE.size()) {
          commands.addAll(press(keys, borrowed));
          keys.clear();
          borrowed.clear();
        }
        borrowed.put(character, FREE.get(borrowed.size()));
      }
      keys.add(
          switch (character) {
            case '\r' -> "Return";
            case '\t' -> "Tab";
            default ->
                character > '~' ? String.valueOf(borrowed.get(character)) : keysym(character);
          });
    }
    commands.addAll(press(keys, borrowed));
    if (!borrowed.isEmpty()) {
      long used = text.codePoints().filter(character -> character > '~').distinct().count();
      commands.addAll(List.of(giveBack(used), Display.SETTLE));
    }
    return commands;
  }

  /** Frees the first {@code count} keys that can be borrowed. */
  static List<String> giveBack(long count) {
    return remap(FREE.stream().limit(count).map(key -> "keycode " + key + " ="));
  }

  static String keysym(int character) {
    return "U%04X".formatted(character);
  }

  private static List<List<String>> press(List<String> keys, Map<Integer, Integer> borrowed) {
    List<String> pressing =
        Stream.concat(Stream.of("xdotool", "key", "--delay", "10"), keys.stream()).toList();
    // The symbol is given for Shift too, or X would make a capital letter a small one.
    return borrowed.isEmpty()
        ? List.of(pressing)
        : List.of(
            remap(
                borrowed.entrySet().stream()
                    .map(key ->
                        "keycode %s = %2$s %2$s".formatted(key.getValue(), keysym(key.getKey())))),
            Display.SETTLE,
            pressing,
            Display.SETTLE);
  }

  private static List<String> remap(Stream<String> lines) {
    return Stream.concat(Stream.of("xmodmap"), lines.flatMap(line -> Stream.of("-e", line)))
        .toList();
  }
}
