package dev.cubby.core.process;

import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.guest.ProcessStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Events that were ready together and are stored together, with neighbouring output joined. */
final class Batch {
  private static final int MAX_BYTES = 512 << 10;
  private static final int MAX_EVENTS = 256;
  private static final Duration PAUSE = Duration.ofNanos(100_000);
  private static final int MAX_PAUSES = 6;

  private final List<ProcessEvent.Output> outputs = new ArrayList<>();
  private ProcessEvent.@Nullable Exited exited;
  private boolean drained;
  private int bytes;
  private int pauses;

  private Batch() {}

  /**
   * Blocks for one event, and takes along those that follow at once.
   *
   * @param ahead how many of the sandbox's batches are in memory already, waiting to be stored
   */
  static Batch read(ProcessStream stream, int ahead) {
    Batch batch = new Batch();
    int events = 0;
    do {
      switch (stream.next()) {
        case ProcessEvent.Output output -> batch.add(output);
        case ProcessEvent.Exited exit -> batch.exited = exit;
        case ProcessEvent.Drained _ -> batch.drained = true;
      }
    } while (!batch.drained
        && batch.bytes < MAX_BYTES / (1 + ahead)
        && ++events < MAX_EVENTS
        && batch.hasMoreSoon(stream));
    return batch;
  }

  List<ProcessEvent.Output> outputs() {
    return outputs;
  }

  ProcessEvent.@Nullable Exited exited() {
    return exited;
  }

  boolean drained() {
    return drained;
  }

  /** A command's last output and its exit come a moment apart, and are cheaper to store as one. */
  private boolean hasMoreSoon(ProcessStream stream) {
    while (!stream.hasBuffered()) {
      if (++pauses > MAX_PAUSES) {
        return false;
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return true;
  }

  private void add(ProcessEvent.Output output) {
    bytes += output.bytes().length;
    ProcessEvent.Output last = outputs.isEmpty() ? null : outputs.getLast();
    if (last != null
        && last.stream() == output.stream()
        && last.end() == output.offset()
        && output.end() - last.offset() <= OutputLog.MAX_CHUNK) {
      byte[] joined = Arrays.copyOf(last.bytes(), (int) (output.end() - last.offset()));
      System.arraycopy(output.bytes(), 0, joined, last.bytes().length, output.bytes().length);
      outputs.set(
          outputs.size() - 1, new ProcessEvent.Output(last.stream(), last.offset(), joined));
    } else if (output.bytes().length > 0) {
      outputs.add(output);
    }
  }
}
