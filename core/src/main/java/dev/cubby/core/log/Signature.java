package dev.cubby.core.log;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What tells one kind of error from another.
 *
 * @param location the innermost frame that is not a library's, if there is one
 */
record Signature(@Nullable String location, String fingerprint) {
  private static final Pattern PYTHON_FRAME =
      Pattern.compile("^\\s*File \"([^\"]{1,300})\", line (\\d{1,9})");
  private static final Pattern JAVA_FRAME =
      Pattern.compile("^\\s*at .*\\((\\w{1,200}\\.\\w{1,6}:\\d{1,9})\\)$");
  private static final Pattern LIBRARY =
      Pattern.compile(
          "node_modules|^@vite/|^node:|site-packages|dist-packages|^/usr/lib/|^<frozen");

  /** A place as compilers and Go write it. */
  private static final Pattern PLACE =
      Pattern.compile(
          "(?:^|[\\s(\\[])([\\w@./-]{1,300}\\.(?:[a-z]{1,6}:\\d{1,9}(?=:\\d)|go:\\d{1,9}))");

  /**
   * Numbers, times and ids differ from one occurrence to the next. A failed request's status does
   * not.
   */
  private static final Pattern VARYING =
      Pattern.compile("(?<!\\w)(?<!status )[a-fA-F]{0,32}\\d\\w*");

  static Signature of(Origin origin, String message, @Nullable String stack) {
    List<String> places = places(requireNonNullElse(stack, "") + "\n" + message);
    String location =
        places.stream().filter(place -> !LIBRARY.matcher(place).find()).findFirst().orElse(null);
    String kind =
        String.join(
            "\n",
            origin.shelf(),
            origin.source().name(),
            String.valueOf(origin.service()),
            VARYING.matcher(message).replaceAll("0"),
            String.valueOf(location).replaceFirst("\\?[^:]*", ""));
    return new Signature(location, DigestUtils.sha256Hex(kind).substring(0, 24));
  }

  /** Innermost first. */
  private static List<String> places(String stack) {
    Deque<String> places = new ArrayDeque<>();
    for (String line : stack.lines().toList()) {
      Matcher python = PYTHON_FRAME.matcher(line);
      Matcher java = JAVA_FRAME.matcher(line);
      if (python.find()) {
        places.addFirst(python.group(1) + ":" + python.group(2));
      } else if (java.find()) {
        places.addLast(java.group(1));
      } else {
        ScriptFrame.in(line)
            .map(frame -> frame.script() + ":" + frame.line())
            .or(() -> PLACE.matcher(line).results().map(place -> place.group(1)).findFirst())
            .ifPresent(places::addLast);
      }
    }
    return List.copyOf(places);
  }
}
