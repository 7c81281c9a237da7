package dev.cubby.core.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.TerminalText;
import dev.cubby.core.text.Utf8;
import dev.cubby.sdk.OutputStreamName;

/**
 * Clean text from one stream of a log, cut only between characters and escape sequences.
 *
 * @param omittedBytes how much of the range that was asked for is not in the text
 * @param end where to read on
 */
record Excerpt(String text, long omittedBytes, long end) {
  static final int BYTES = 16 << 10;

  /** Output up to this size is cleaned before it is judged: a progress bar may be most of it. */
  private static final int CLEANED_WHOLE = 128 << 10;

  /** The next page after {@code from}. */
  static Excerpt page(Sql db, ProcessRow process, OutputStreamName stream, long from, int limit) {
    ProcessEvent.Output slice = OutputLog.slice(db, process, stream, from, limit);
    byte[] bytes = slice.bytes();
    int start = slice.offset() > from ? Utf8.leftovers(bytes) : 0;
    boolean atEnd = slice.end() >= process.end().of(stream);
    int stop =
        atEnd && process.drained()
            ? bytes.length
            : Math.max(start, TerminalText.boundary(bytes, bytes.length));
    boolean beforeGap = !atEnd && bytes.length < limit;
    // What is unfinished waits for the next page, unless a gap has taken the rest of it.
    int skipped = beforeGap ? bytes.length - stop : 0;
    return new Excerpt(
        TerminalText.clean(bytes, start, stop),
        slice.offset() - from + start + skipped,
        slice.offset() + stop + skipped);
  }

  /** The whole stream if it is short, else its head and tail. */
  static Excerpt summary(Sql db, ProcessRow process, OutputStreamName stream, int limit) {
    int cleaned = Math.max(CLEANED_WHOLE, limit);
    long total = process.end().of(stream);
    if (total <= cleaned) {
      Excerpt whole = page(db, process, stream, 0, cleaned);
      if (whole.text().getBytes(UTF_8).length <= limit) {
        return whole;
      }
    }
    Excerpt head = page(db, process, stream, 0, limit / 2);
    Excerpt tail = tail(db, process, stream, limit / 2, head.end());
    long omitted = head.omittedBytes() + tail.omittedBytes();
    String marker = omitted == 0 ? "" : "\n[… %d bytes omitted …]\n".formatted(omitted);
    return new Excerpt(head.text() + marker + tail.text(), omitted, tail.end());
  }

  /** About the last {@code limit} bytes, and nothing from before {@code floor}. */
  static Excerpt tail(Sql db, ProcessRow process, OutputStreamName stream, int limit, long floor) {
    long from = Math.max(floor, process.end().of(stream) - limit);
    long lookFrom = Math.max(floor, from - TerminalText.LOOK_BACK);
    ProcessEvent.Output before =
        OutputLog.slice(db, process, stream, lookFrom, (int) (from - lookFrom));
    if (before.end() == from) {
      from = before.offset() + TerminalText.boundary(before.bytes(), before.bytes().length);
    }
    Excerpt rest = page(db, process, stream, from, limit + TerminalText.LOOK_BACK + 1);
    return new Excerpt(rest.text(), from - floor + rest.omittedBytes(), rest.end());
  }
}
