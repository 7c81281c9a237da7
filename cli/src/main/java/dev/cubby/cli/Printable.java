package dev.cubby.cli;

import dev.cubby.sdk.internal.Json;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes text from sandboxes and other users safe to show on a terminal. */
final class Printable {
  /** Control codes, line separators and direction overrides. */
  private static final Pattern STEERING =
      Pattern.compile("[\\p{Cc}\\x{2028}-\\x{202e}\\x{2066}-\\x{2069}]");

  private Printable() {}

  /** Spells out what would steer a terminal, so the result is one inert line. */
  static String line(String text) {
    return escaped(text.replace("\n", "\\n").replace('\t', ' '));
  }

  /** As {@link #line}, but keeps line breaks. */
  static String lines(String text) {
    return text.lines().map(Printable::line).collect(Collectors.joining("\n"));
  }

  /** JSON itself escapes only the codes below space. */
  static String json(Object value) {
    return escaped(Json.MAPPER.writeValueAsString(value));
  }

  private static String escaped(String text) {
    return STEERING
        .matcher(text)
        .replaceAll(code -> "\\\\u" + HexFormat.of().toHexDigits(code.group().charAt(0)));
  }
}
