package dev.cubby.cli;

import dev.cubby.core.text.TimeSpans;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option's time as a setting's is read, but 0 needs no unit. */
final class TimeSpan implements ITypeConverter<Duration> {
  @Override
  public Duration convert(String text) {
    try {
      return text.strip().equals("0") ? Duration.ZERO : TimeSpans.parse(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException("'%s' is not %s.".formatted(text, e.getMessage()));
    }
  }
}
