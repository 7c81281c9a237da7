package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import java.util.Arrays;

/** Gives a sink each byte once, and knows whether it missed any. One thread feeds it. */
final class Tap {
  private final OutputSink sink;
  private volatile OutputCursor delivered = OutputCursor.START;
  private volatile boolean gap;

  private final boolean terminal;

  Tap(OutputSink sink) {
    this(sink, false);
  }

  Tap(OutputSink sink, boolean terminal) {
    this.sink = sink;
    this.terminal = terminal;
  }

  /** After a lost connection, output may come again or go on further ahead. */
  void accept(ProcessEvent.Output output) {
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

  boolean hasHadAllBefore(OutputCursor end) {
    return delivered.stdout() >= end.stdout() && delivered.stderr() >= end.stderr();
  }
}
