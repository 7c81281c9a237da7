package dev.cubby.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a size such as 512m or 1.5 GiB. It needs its unit. */
final class Sizes {
  private static final Pattern FORM = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)\\s*([kmg])i?b?");

  private Sizes() {}

  static final class InBytes implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return bytes(text);
    }
  }

  static final class InMebibytes implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return bytes(text) >> 20;
    }
  }

  private static long bytes(String text) {
    Matcher size = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a size with its unit, such as 512m or 4g.");
    }
    long unit = 1L << (10 * (1 + "kmg".indexOf(size.group(2))));
    return new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(unit)).longValue();
  }
}
