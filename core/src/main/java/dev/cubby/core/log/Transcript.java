package dev.cubby.core.log;

import dev.cubby.sdk.OutputStreamName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Takes one command's raw output into the logs. */
public final class Transcript implements AutoCloseable {
  /** A stack is written within this time of its first line. */
  static final Duration HOLD = Duration.ofMillis(300);

  private static final Duration TRACEBACK_HOLD = Duration.ofSeconds(10);

  /**
   * Of a flood, the last lines of each piece are still read, since an error is often a command's
   * last word.
   */
  private static final int ALWAYS_READ = 50;

  private final Journal journal;
  private final Rates rates;
  private final Origin origin;
  private final Map<OutputStreamName, Lines> streams = new EnumMap<>(OutputStreamName.class);
  private long heardAt = System.nanoTime();

  Transcript(Journal journal, Rates rates, Origin origin) {
    this.journal = journal;
    this.rates = rates;
    this.origin = origin;
  }

  public synchronized void accept(OutputStreamName stream, byte[] bytes) {
    List<Draft> done = new ArrayList<>();
    Lines lines = streams.computeIfAbsent(stream, _ -> new Lines());
    long count = 0;
    for (byte each : bytes) {
      count += each == '\n' ? 1 : 0;
    }
    long room = rates.room(origin);
    int from = 0;
    if (count > room + ALWAYS_READ) {
      lines.accept(Arrays.copyOf(bytes, after(bytes, room)), 0, done);
      lines.flush(true, done);
      rates.lose(origin, count - room - ALWAYS_READ);
      from = after(bytes, count - ALWAYS_READ);
    }
    lines.accept(bytes, from, done);
    heardAt = System.nanoTime();
    journal.add(origin, done);
  }

  @Override
  public void close() {
    journal.forget(this);
    flush(true, _ -> true);
  }

  Origin origin() {
    return origin;
  }

  synchronized void flushIfQuiet() {
    flush(false, this::isQuiet);
  }

  /**
   * Stores what is held, short of cutting an error from its stack. Returns whether that was all.
   */
  synchronized boolean flushForReader() {
    flush(false, lines -> !lines.holdsError() || isQuiet(lines));
    return streams.values().stream().noneMatch(Lines::holdsError);
  }

  private boolean isQuiet(Lines lines) {
    return System.nanoTime() - heardAt > (lines.holdsTraceback() ? TRACEBACK_HOLD : HOLD).toNanos();
  }

  private synchronized void flush(boolean ended, Predicate<Lines> due) {
    List<Draft> done = new ArrayList<>();
    streams.values().stream().filter(due).forEach(lines -> lines.flush(ended, done));
    journal.add(origin, done);
  }

  /** Where the text after so many lines begins. */
  private static int after(byte[] bytes, long lines) {
    int at = 0;
    for (long seen = 0; seen < lines; at++) {
      seen += bytes[at] == '\n' ? 1 : 0;
    }
    return at;
  }
}
