package dev.cubby.core.text;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a time as people type it. It needs its unit, since a wrong guess could delete files. */
public final class TimeSpans {
  private static final String FORM = "a time with its unit (ms, s, m, h, d or w), such as 45s";
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?)\\s*([a-zA-Z]+)");
  private static final BigDecimal MAX_MILLIS = BigDecimal.valueOf(1L << 50);

  private TimeSpans() {}

  /**
   * Reads a time from 0 up, such as {@code 90s}, {@code 1.5h} or {@code 2 weeks}.
   *
   * @throws IllegalArgumentException saying what is expected
   */
  public static Duration parse(String text) {
    Matcher quantity = QUANTITY.matcher(text.strip());
    if (!quantity.matches()) {
      throw new IllegalArgumentException(FORM);
    }
    BigDecimal millis =
        new BigDecimal(quantity.group(1))
            .multiply(BigDecimal.valueOf(unit(quantity.group(2)).toMillis()));
    if (millis.compareTo(MAX_MILLIS) > 0) {
      throw new IllegalArgumentException("a shorter time");
    }
    return Duration.ofMillis(millis.longValue());
  }

  private static Duration unit(String typed) {
    if (typed.equals("M")) {
      throw new IllegalArgumentException(
          "a time in minutes (1m) or days (30d): M could mean minutes or months");
    }
    return switch (typed.toLowerCase(Locale.ROOT)) {
      case "ms", "millisecond", "milliseconds" -> Duration.ofMillis(1);
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
      case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
      case "d", "day", "days" -> Duration.ofDays(1);
      case "w", "week", "weeks" -> Duration.ofDays(7);
      default -> throw new IllegalArgumentException(FORM);
    };
  }
}
