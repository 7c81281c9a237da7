package dev.cubby.core.text;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Checks and shortens text. */
public final class Texts {
  private Texts() {}

  /** At most {@code length} characters, ending in an ellipsis if any were cut. */
  public static String abbreviate(String text, int length) {
    if (text.codePointCount(0, text.length()) <= length) {
      return text;
    }
    return text.substring(0, text.offsetByCodePoints(0, length - 1)) + "…";
  }

  /** Trims a label that people will read; blank counts as absent. */
  public static @Nullable String label(String field, @Nullable String text, int length) {
    if (text == null || text.isBlank()) {
      return null;
    }
    String label = withoutNul(field, text.strip());
    if (label.codePointCount(0, label.length()) > length) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "%s is longer than %d characters.".formatted(field, length),
          "Shorten it.");
    }
    return label;
  }

  /** Refuses the one character that neither Linux nor PostgreSQL can carry in text. */
  public static String withoutNul(String field, String text) {
    if (text.indexOf('\0') >= 0) {
      throw CubbyException.invalid(field + " holds a NUL character.", "Remove it.");
    }
    return text;
  }

  /** Such as {@code 1 path} or {@code 2 paths}, for a noun whose plural adds an s. */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** A size as people write it, such as {@code 256 MiB}. */
  public static String bytes(long count) {
    List<String> units = List.of("bytes", "KiB", "MiB", "GiB", "TiB");
    int unit =
        Math.min((63 - Long.numberOfLeadingZeros(Math.max(count, 1))) / 10, units.size() - 1);
    String number = String.format(Locale.ROOT, "%.1f", count / Math.pow(1024, unit));
    return number.replaceFirst("\\.0$", "") + " " + units.get(unit);
  }
}
