package dev.cubby.core.text;

import dev.cubby.sdk.CubbyException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the text of a {@code .env} file. Nothing is expanded, and no refusal quotes a value. */
public final class Dotenv {
  private static final Pattern NOTHING = Pattern.compile("\\h*(#[^\n]*)?(\n|\\z)");

  /** A line that ends in == is a stray piece of base64, not a name. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile("\\h*(?:export\\h+)?([A-Za-z_]\\w*)\\h*=(?!=(\n|\\z))");

  private static final Pattern OPENING = Pattern.compile("\\h*([\"'`“”„‘’])");
  private static final Pattern BARE = Pattern.compile("\\h*?([^\n]*?)(?:\\h#[^\n]*)?(?:\n|\\z)");
  private static final Pattern EDGES = Pattern.compile("^\\h++|(?<!\\h)\\h++$");
  private static final Map<Character, Character> ESCAPES =
      Map.of('n', '\n', 'r', '\r', 't', '\t', '"', '"', '\\', '\\', '$', '$');

  private final String text;
  private int at;
  private int entryAt;

  private Dotenv(String text) {
    this.text = text;
  }

  /** In the file's order. Of two lines for one name the later counts, as it would in a shell. */
  public static Map<String, String> parse(String text) {
    if (text.indexOf('\0') >= 0) {
      throw CubbyException.invalid("The .env file is not UTF-8 text.", "Save it as UTF-8.");
    }
    return new Dotenv(text.replace("\uFEFF", "").replaceAll("\r\n?", "\n")).entries();
  }

  private Map<String, String> entries() {
    Map<String, String> entries = new LinkedHashMap<>();
    while (at < text.length()) {
      entryAt = at;
      if (take(NOTHING).isEmpty()) {
        String name =
            take(ASSIGNMENT)
                .orElseThrow(() ->
                    refusal(
                        "it is not NAME=value, with a name of letters, digits and underscores",
                        "Correct it, or put # before it. Put a value of several lines in quotes."))
                .group(1);
        entries.put(name, value());
      }
    }
    return entries;
  }

  private String value() {
    Optional<Matcher> opening = take(OPENING);
    if (opening.isEmpty()) {
      return EDGES.matcher(take(BARE).orElseThrow().group(1)).replaceAll("");
    }
    char quote = opening.get().group(1).charAt(0);
    if (quote > '`') {
      throw refusal("its value begins with a curly quote", "Use straight quotes, or none.");
    }
    StringBuilder value = new StringBuilder();
    for (; at < text.length() && text.charAt(at) != quote; at++) {
      Character escaped =
          quote == '"' && text.charAt(at) == '\\' && at + 1 < text.length()
              ? ESCAPES.get(text.charAt(at + 1))
              : null;
      value.append(escaped == null ? text.charAt(at) : escaped.charValue());
      at += escaped == null ? 0 : 1;
    }
    if (at++ == text.length() || take(NOTHING).isEmpty()) {
      throw refusal(
          "its quote does not close at the end of a line",
          "Close it, or use the other kind of quote round a value that holds one.");
    }
    return value.toString();
  }

  private Optional<Matcher> take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      return Optional.empty();
    }
    at = matcher.end();
    return Optional.of(matcher);
  }

  private CubbyException refusal(String flaw, String next) {
    long line = text.chars().limit(entryAt).filter(each -> each == '\n').count() + 1;
    return CubbyException.invalid(
        "Line %d of the .env file cannot be read, so nothing was set: %s.".formatted(line, flaw),
        next);
  }
}
