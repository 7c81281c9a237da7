package dev.cubby.core.mirror;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads apt.conf, in which {@code A::B "v";} and <code>A { B "v"; };</code> mean the same. */
final class AptConfiguration {
  private static final int MAX_DEPTH = 32;
  private static final Pattern TOKEN =
      Pattern.compile(
          "\"(?<value>[^\"\n"
              + "]*)\"|//.*|#.*|(?s:/\\*.*?(?:\\*/|\\z))|(?<mark>[{};])|(?<word>[^\\s\"{};]+)");

  private AptConfiguration() {}

  /** The last value of each option, by its full name in lower case. */
  static Map<String, String> read(Machine machine) {
    Map<String, String> options = new TreeMap<>();
    for (Path file : machine.files("/etc/apt/apt.conf.d", 1, "[\\w-]+|[\\w.-]+\\.conf")) {
      parse(machine.text(file), options);
    }
    parse(machine.text("/etc/apt/apt.conf"), options);
    return options;
  }

  private static void parse(String text, Map<String, String> options) {
    Deque<String> scopes = new ArrayDeque<>();
    String name = "";
    Matcher token = TOKEN.matcher(text);
    while (token.find() && scopes.size() < MAX_DEPTH) {
      String mark = token.group("mark");
      String word = token.group("word");
      String value = token.group("value") == null ? word : token.group("value");
      if (mark != null) {
        if (mark.equals("{")) {
          scopes.addLast(name + "::");
        } else if (mark.equals("}")) {
          scopes.pollLast();
        }
        name = "";
      } else if (word != null && name.isEmpty()) {
        name = word.toLowerCase(Locale.ROOT);
      } else if (value != null) {
        options.put(String.join("", scopes) + name, value);
      }
    }
  }
}
