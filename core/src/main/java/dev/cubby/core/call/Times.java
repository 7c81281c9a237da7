package dev.cubby.core.call;

import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes the lengths of time that calls carry as numbers. */
public final class Times {
  private static final Duration LONGEST = Duration.ofDays(3650);

  private Times() {}

  /** How long a call may block: what it asked for, within the owner's bound. */
  public static Duration wait(Settings settings, @Nullable Double waitSec) {
    return waitSec == null
        ? settings.get(Settings.WAIT)
        : Collections.min(
            List.of(
                of("waitSec", waitSec, Duration.ofSeconds(1)), settings.get(Settings.MAX_WAIT)));
  }

  /** A limit for which 0 means none. */
  public static @Nullable Duration limit(String field, @Nullable Number count, Duration unit) {
    return count == null || count.doubleValue() == 0 ? null : of(field, count.doubleValue(), unit);
  }

  /** A limit that is left out if there is to be none. */
  public static @Nullable Duration deadline(String field, @Nullable Number count, Duration unit) {
    if (count != null && !(count.doubleValue() > 0)) {
      throw CubbyException.invalid(
          "%s is %s, and must be above 0."
              .formatted(field, count.doubleValue() == 0 ? "zero" : "negative"),
          "Pass a positive number, or leave it out for the default.");
    }
    return limit(field, count, unit);
  }

  /** Such as {@code 90 s} or {@code 10 min}. */
  public static String describe(Duration duration) {
    return duration.toMillis() % 60_000 == 0 && !duration.isZero()
        ? duration.toMinutes() + " min"
        : BigDecimal.valueOf(duration.toMillis(), 3).stripTrailingZeros().toPlainString() + " s";
  }

  private static Duration of(String field, double count, Duration unit) {
    double millis = Math.ceil(count * unit.toMillis());
    if (!(millis >= 0 && millis <= LONGEST.toMillis())) {
      throw CubbyException.invalid(
          "%s is negative or longer than ten years.".formatted(field),
          "Pass a number from 0 to %d.".formatted(LONGEST.dividedBy(unit)));
    }
    return Duration.ofMillis((long) millis);
  }
}
