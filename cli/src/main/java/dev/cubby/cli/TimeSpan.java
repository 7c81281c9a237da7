package dev.cubby.cli;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time such as 90s or 1.5h. It needs its unit, since a wrong guess would delete files. */
final class TimeSpan implements ITypeConverter<Duration> {
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)\\s*(s|m|min|h|d)");

  @Override
  public Duration convert(String text) {
    if (text.strip().equals("0")) {
      return Duration.ZERO;
    }
    Matcher time = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!time.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a time with its unit, such as 90s, 10m, 2h or 1d.");
    }
    long unitSeconds =
        switch (time.group(2)) {
          case "s" -> 1;
          case "h" -> 3600;
          case "d" -> 86_400;
          default -> 60;
        };
    return Duration.ofMillis(
        new BigDecimal(time.group(1)).movePointRight(3).longValueExact() * unitSeconds);
  }
}
