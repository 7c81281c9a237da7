package dev.cubby.core.settings;

import dev.cubby.core.text.Texts;
import dev.cubby.core.text.TimeSpans;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the values that owners type. */
final class Values {
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?)\\s*([a-z]*)");

  /** Longer than any wait, yet safe to add to a time or take from one. */
  private static final Duration NEVER = Duration.ofDays(36_500);

  private Values() {}

  static Function<String, Integer> whole(int least, int most) {
    return text -> {
      if (text.matches("\\d{1,9}")) {
        int value = Integer.parseInt(text);
        if (value >= least && value <= most) {
          return value;
        }
      }
      throw new IllegalArgumentException("a whole number from %d to %d".formatted(least, most));
    };
  }

  static double positive(String text) {
    return scaled(text, Map.of("", 100L), "a number from 0.01 up, such as 1.5") / 100.0;
  }

  static long bytes(String text) {
    return scaled(
        text.replaceFirst("(?i)i?b$", ""),
        Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40),
        "a size above 0, such as 512 MiB or 2 GiB");
  }

  static Function<String, Long> bytesFrom(long leastMiB) {
    return text -> {
      if (bytes(text) < leastMiB << 20) {
        throw new IllegalArgumentException(
            "a size of at least %d MiB, with its unit".formatted(leastMiB));
      }
      return bytes(text);
    };
  }

  static Function<String, Long> bytesWithin(long least, long most) {
    return text -> {
      if (bytes(text) < least || bytes(text) > most) {
        throw new IllegalArgumentException(
            "a size from %s to %s".formatted(Texts.bytes(least), Texts.bytes(most)));
      }
      return bytes(text);
    };
  }

  static Duration duration(String text) {
    Duration time = TimeSpans.parse(text);
    if (time.isZero()) {
      throw new IllegalArgumentException("a time above 0");
    }
    return time;
  }

  /** For a timer that can be turned off. */
  static Duration durationOrNever(String text) {
    try {
      return text.strip().equalsIgnoreCase("never") ? NEVER : duration(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("never, or " + e.getMessage(), e);
    }
  }

  static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "yes", "true", "on", "1" -> true;
      case "no", "false", "off", "0" -> false;
      default -> throw new IllegalArgumentException("yes or no");
    };
  }

  static Function<String, String> oneOf(String... choices) {
    return text ->
        Stream.of(choices)
            .filter(text::equalsIgnoreCase)
            .findFirst()
            .orElseThrow(
                () -> new IllegalArgumentException("one of " + String.join(", ", choices)));
  }

  static List<String> list(String text) {
    return Pattern.compile("[,\\s]+").splitAsStream(text).filter(item -> !item.isEmpty()).toList();
  }

  /** An http or https origin, or nothing. */
  static Optional<URI> origin(String text) {
    if (text.isEmpty()) {
      return Optional.empty();
    }
    Matcher url =
        Pattern.compile("(https?://(?:[a-z0-9][a-z0-9.-]*|\\[[0-9a-f:]+])(?::\\d{1,5})?)/?")
            .matcher(text.toLowerCase(Locale.ROOT));
    if (!url.matches() || URI.create(url.group(1)).getHost() == null) {
      throw new IllegalArgumentException("a URL with no path, such as https://cubby.example.com");
    }
    return Optional.of(URI.create(url.group(1)));
  }

  /** An http or https URL with no login or query, or nothing. */
  static Optional<URI> url(String text) {
    if (text.isEmpty()) {
      return Optional.empty();
    }
    if (!text.matches("https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?")) {
      throw new IllegalArgumentException("a URL such as https://models.example.com/v1");
    }
    return Optional.of(URI.create(text.replaceFirst("/+$", "")));
  }

  private static long scaled(String text, Map<String, Long> units, String expected) {
    Matcher quantity = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    Long unit = quantity.matches() ? units.get(quantity.group(2)) : null;
    if (unit != null) {
      BigDecimal value = new BigDecimal(quantity.group(1)).multiply(BigDecimal.valueOf(unit));
      if (value.compareTo(BigDecimal.ONE) >= 0
          && value.compareTo(BigDecimal.valueOf(1L << 50)) <= 0) {
        return value.longValue();
      }
    }
    throw new IllegalArgumentException(expected);
  }

  /** A bucket's name and perhaps a folder, with no scheme and no slash at the end. */
  static String bucket(String text) {
    String place = text.replaceFirst("(?i)^s3://", "").replaceFirst("/+$", "");
    if (!place.matches("|[a-z0-9][a-z0-9.-]{1,62}(/[\\w.-]+)*")) {
      throw new IllegalArgumentException("a bucket's name, such as my-bucket or my-bucket/cubby");
    }
    return place;
  }
}
