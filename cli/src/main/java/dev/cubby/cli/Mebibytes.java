package dev.cubby.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a size such as 512m or 1.5 GiB as a number of MiB. It needs its unit. */
final class Mebibytes implements ITypeConverter<Long> {
  private static final Pattern FORM = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)\\s*([mg])i?b?");

  @Override
  public Long convert(String text) {
    Matcher size = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a size with its unit, such as 512m or 4g.");
    }
    return new BigDecimal(size.group(1))
        .multiply(BigDecimal.valueOf(size.group(2).equals("g") ? 1024 : 1))
        .longValue();
  }
}
