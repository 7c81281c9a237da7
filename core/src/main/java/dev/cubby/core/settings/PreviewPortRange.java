package dev.cubby.core.settings;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports that previews may have to themselves; none if {@code last} is before {@code first}. */
public record PreviewPortRange(boolean automatic, int first, int last) {
  private static final int MOST = 200;
  private static final Pattern FORM = Pattern.compile("(\\d{1,5})(?:\\s*[-–]\\s*(\\d{1,5}))?");

  static PreviewPortRange parse(String text) {
    if (text.equalsIgnoreCase("auto") || text.equalsIgnoreCase("none")) {
      return new PreviewPortRange(text.equalsIgnoreCase("auto"), 1, 0);
    }
    Matcher range = FORM.matcher(text);
    if (range.matches()) {
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (first >= 1024 && first <= last && last <= 65_535 && last - first < MOST) {
        return new PreviewPortRange(false, first, last);
      }
    }
    throw new IllegalArgumentException(
        "auto, none, or a range of up to %d ports from 1024 up, such as 7701-7732".formatted(MOST));
  }
}
