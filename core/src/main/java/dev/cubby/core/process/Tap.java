package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.sdk.OutputStreamName;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Gives a sink each byte once, and knows whether it missed any. One thread feeds it. */
final class Tap {
  private final OutputSink sink;
  private volatile OutputCursor delivered = OutputCursor.START;
  private volatile boolean gap;

  private final boolean terminal;
  private final Set<OutputStreamName> unbegun = ConcurrentHashMap.newKeySet();
  private volatile int pid;

  Tap(OutputSink sink) {
    this(sink, false);
  }

  Tap(OutputSink sink, boolean terminal) {
    this.sink = sink;
    this.terminal = terminal;
  }

  /** One that joins a running command, and begins with whatever comes next. */
  static Tap late(OutputSink sink) {
    Tap tap = new Tap(sink);
    tap.unbegun.addAll(List.of(OutputStreamName.values()));
    return tap;
  }

  void began(int id) {
    pid = id;
  }

  /** The command's process id, if it was started with this tap. */
  int pid() {
    return pid;
  }

  boolean hasGap() {
    return gap;
  }

  /** After a lost connection, output may come again or go on further ahead. */
  void accept(ProcessEvent.Output output) {
    if (unbegun.remove(output.stream())) {
      delivered = delivered.with(output.stream(), output.offset());
    }
    long had = delivered.of(output.stream());
    if (output.offset() > had) {
      gap = true;
    }
    if (!gap && output.end() > had) {
      int seen = (int) (had - output.offset());
      byte[] bytes = output.bytes();
      sink.accept(
          output.stream(), seen == 0 ? bytes : Arrays.copyOfRange(bytes, seen, bytes.length));
      delivered = delivered.with(output.stream(), output.end());
    }
  }

  /** The sink gets nothing more. Any thread may call this. */
  void shut() {
    gap = true;
  }

  boolean isTerminal() {
    return terminal;
  }

  /** Whether a stream that it has begun was stored further than it got, as after a takeover. */
  boolean hasMissed(OutputCursor end) {
    return Stream.of(OutputStreamName.values())
        .anyMatch(stream -> !unbegun.contains(stream) && delivered.of(stream) < end.of(stream));
  }

  boolean hasHadAllBefore(OutputCursor end) {
    return delivered.stdout() >= end.stdout() && delivered.stderr() >= end.stderr();
  }
}
