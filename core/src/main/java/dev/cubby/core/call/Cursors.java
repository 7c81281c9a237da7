package dev.cubby.core.call;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The opaque cursors of paged results. */
public final class Cursors {
  private Cursors() {}

  /** Splits a cursor into the groups of the pattern that made it. */
  public static Matcher parse(Pattern form, String cursor) {
    Matcher parts = form.matcher(cursor.strip());
    if (!parts.matches()) {
      throw CubbyException.invalid(
          "\"%s\" is not a cursor of this call.".formatted(Texts.abbreviate(cursor, 60)),
          "Pass a cursor exactly as it was returned, or none to start from the beginning.");
    }
    return parts;
  }
}
