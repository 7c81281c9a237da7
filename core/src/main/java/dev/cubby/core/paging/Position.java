package dev.cubby.core.paging;

import dev.cubby.core.call.Cursors;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place in a list that is sorted by rank and then by id, the greatest first.
 *
 * @param rank a serial number, or a time in milliseconds since the epoch
 */
public record Position(long rank, String id) {
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})\\.(\\w{1,40})");
  private static final Position START = new Position(Long.MAX_VALUE, "");

  public Position(Instant time, String id) {
    this(time.toEpochMilli(), id);
  }

  /** With no cursor, the place before the first entry. */
  public static Position parse(@Nullable String cursor) {
    if (cursor == null) {
      return START;
    }
    Matcher parts = Cursors.parse(CURSOR, cursor);
    return new Position(Long.parseLong(parts.group(1)), parts.group(2));
  }

  public String cursor() {
    return rank + "." + id;
  }
}
