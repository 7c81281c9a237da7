package dev.cubby.core.log;

import dev.cubby.sdk.OutputStreamName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Takes one command's raw output into the logs. */
public final class Transcript implements AutoCloseable {
  /** A stack is written within this time of its first line. */
  private static final long HOLD_NANOS = Duration.ofMillis(150).toNanos();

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
    flush(true);
  }

  Origin origin() {
    return origin;
  }

  synchronized void flushIfQuiet() {
    if (System.nanoTime() - heardAt > HOLD_NANOS) {
      flush(false);
    }
  }

  synchronized void flush(boolean ended) {
    List<Draft> done = new ArrayList<>();
    streams.values().forEach(lines -> lines.flush(ended, done));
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
