package dev.cubby.core.settings;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a setting into words. Quotes group, and nothing is expanded or escaped. */
final class Words {
  private static final int MAX_LENGTH = 8000;
  private static final Pattern WORD =
      Pattern.compile("\\G\\s*((?:[^\\s'\"]++|'[^']*+'|\"[^\"]*+\")++)");
  private static final Pattern QUOTED = Pattern.compile("'([^']*)'|\"([^\"]*)\"");
  private static final Pattern VARIABLE = Pattern.compile("(?s)([A-Za-z_]\\w*)=(.*)");

  private Words() {}

  static List<String> of(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("at most %,d characters".formatted(MAX_LENGTH));
    }
    List<String> words = new ArrayList<>();
    int end = 0;
    for (Matcher word = WORD.matcher(text); word.find(); end = word.end()) {
      words.add(QUOTED.matcher(word.group(1)).replaceAll("$1$2"));
    }
    if (!text.substring(end).isBlank()) {
      throw new IllegalArgumentException("words whose quotes are all closed");
    }
    if (words.stream().anyMatch(word -> word.matches("(?s)(\\w+=)?[“”‘„].*"))) {
      throw new IllegalArgumentException("words with plain quotes, not typographic ones");
    }
    return List.copyOf(words);
  }

  static Map<String, String> variables(String text) {
    Map<String, String> variables = new HashMap<>();
    for (String word : of(text)) {
      Matcher parts = VARIABLE.matcher(word);
      if (!parts.matches() || word.endsWith(",")) {
        throw new IllegalArgumentException(
            "NAME=value words with only spaces between, such as TZ=UTC MODE='very fast'");
      }
      variables.put(parts.group(1), parts.group(2));
    }
    return Map.copyOf(variables);
  }
}
