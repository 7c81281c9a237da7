package dev.cubby.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.TerminalText;
import dev.cubby.sdk.OutputStreamName;

/**
 * The next piece of a command's output, as one text of at most {@link #MAX_BYTES}. Its streams are
 * in their true order only if the command merged them; otherwise stdout comes first.
 *
 * @param end where to read on
 */
record Unread(String text, OutputCursor end) {
  static final int MAX_BYTES = 60_000;

  /**
   * Reads from a cursor.
   *
   * @param logBytes what the log keeps of a stream. A reader that is further behind has lost output
   *     anyway, and gets a head and a tail rather than hundreds of pages.
   */
  static Unread after(Sql db, ProcessRow process, OutputCursor from, long logBytes) {
    // The text can outgrow its bytes: by its markers, and threefold where they are not UTF-8.
    for (int limit = MAX_BYTES; ; limit = limit * 3 / 4) {
      Unread unread = read(db, process, from, limit, logBytes);
      if (unread.text.getBytes(UTF_8).length <= MAX_BYTES) {
        return unread;
      }
    }
  }

  private static Unread read(
      Sql db, ProcessRow process, OutputCursor from, int limit, long logBytes) {
    StringBuilder text = new StringBuilder();
    OutputCursor end = from;
    long room = limit;
    for (OutputStreamName stream : OutputStreamName.values()) {
      long start = from.of(stream);
      long backlog = process.end().of(stream) - start;
      if (backlog > 0 && room > TerminalText.LOOK_BACK) {
        boolean flooded = backlog > Math.max(logBytes, MAX_BYTES);
        int part = (int) (flooded ? room / 2 : room);
        Excerpt last = append(text, Excerpt.page(db, process, stream, start, part));
        if (flooded) {
          last = append(text, Excerpt.tail(db, process, stream, part, last.end()));
        }
        end = end.with(stream, last.end());
        room -= backlog;
      }
    }
    return new Unread(text.toString(), end);
  }

  private static Excerpt append(StringBuilder text, Excerpt excerpt) {
    if (excerpt.omittedBytes() > 0) {
      text.append("\n[… %d bytes omitted …]\n".formatted(excerpt.omittedBytes()));
    }
    text.append(excerpt.text());
    return excerpt;
  }
}
