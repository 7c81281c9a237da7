package dev.cubby.core.shell;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes amounts of memory as people type them. As in Docker, 1 GB is 1,024 MiB. */
final class Memory {
  private static final Pattern FORM =
      Pattern.compile("\\h*(\\d{1,9}(?:\\.\\d{1,6})?)\\h*([mg])i?b?\\s*", Pattern.CASE_INSENSITIVE);
  private static final int MIB_IN_GIB = 1024;

  private Memory() {}

  static long mebibytes(String typed) {
    Matcher amount = FORM.matcher(typed);
    if (!amount.matches()) {
      throw CubbyException.invalid(
          "memory cannot be \"%s\".".formatted(Texts.abbreviate(typed, 40)),
          "Pass a number with its unit, such as 512m or 4g, or leave it out.");
    }
    return new BigDecimal(amount.group(1))
        .multiply(BigDecimal.valueOf(amount.group(2).equalsIgnoreCase("g") ? MIB_IN_GIB : 1))
        .setScale(0, RoundingMode.CEILING)
        .longValueExact();
  }

  static String text(long mebibytes) {
    return mebibytes % MIB_IN_GIB == 0 ? mebibytes / MIB_IN_GIB + "g" : mebibytes + "m";
  }
}
