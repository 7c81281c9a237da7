package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.guest.ProcessEvent;
import dev.cubby.core.guest.ProcessStream;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Masking;
import dev.cubby.sdk.OutputStreamName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** A command's events with secrets masked, before anything stores or shows them. */
final class MaskedStream implements ProcessStream {
  private static final Duration POLL = Duration.ofMillis(2);

  /** A beginning of up to this many bytes is so often chance that it waits only briefly. */
  private static final int CHANCE_BYTES = 2;

  private static final Duration BRIEFLY = Duration.ofMillis(30);

  private final ProcessStream source;
  private final Supplier<Mask> masks;
  private final Duration patience;
  private final Map<OutputStreamName, Lane> lanes = new EnumMap<>(OutputStreamName.class);
  private final Deque<ProcessEvent> ready = new ArrayDeque<>();

  private static final class Lane {
    Masking masking = new Masking();
    long end;
  }

  /** {@code patience} is how long output that may be a value's beginning waits for the rest. */
  MaskedStream(ProcessStream source, Supplier<Mask> masks, Duration patience) {
    this.source = source;
    this.masks = masks;
    this.patience = patience;
  }

  @Override
  public int pid() {
    return source.pid();
  }

  @Override
  public ProcessEvent next() {
    while (ready.isEmpty()) {
      int held = lanes.values().stream().mapToInt(lane -> lane.masking.held()).max().orElse(0);
      if (held > 0 && !comesWithin(held > CHANCE_BYTES ? patience : BRIEFLY)) {
        lanes.forEach(this::release);
      } else {
        take(source.next());
      }
    }
    return ready.remove();
  }

  @Override
  public boolean hasBuffered() {
    while (ready.isEmpty() && source.hasBuffered()) {
      take(source.next());
    }
    return !ready.isEmpty();
  }

  /** What is held back is not yet acknowledged, so the guest keeps it for the next server. */
  @Override
  public void acknowledge(OutputCursor cursor) {
    source.acknowledge(cursor);
  }

  @Override
  public void release() {
    source.release();
  }

  @Override
  public void close() {
    source.close();
  }

  private void take(ProcessEvent event) {
    if (!(event instanceof ProcessEvent.Output output)) {
      lanes.forEach(this::release);
      ready.add(event);
      return;
    }
    Lane lane = lanes.computeIfAbsent(output.stream(), _ -> new Lane());
    if (output.offset() != lane.end) {
      release(output.stream(), lane);
      lane.masking = new Masking();
    }
    long from = output.offset() - lane.masking.held();
    lane.end = output.end();
    give(output.stream(), from, lane.masking.take(masks.get(), output.bytes()));
  }

  private void release(OutputStreamName stream, Lane lane) {
    long from = lane.end - lane.masking.held();
    give(stream, from, lane.masking.release());
  }

  private void give(OutputStreamName stream, long offset, byte[] bytes) {
    for (int at = 0; at < bytes.length; at += OutputLog.MAX_CHUNK) {
      byte[] chunk =
          bytes.length <= OutputLog.MAX_CHUNK
              ? bytes
              : Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + OutputLog.MAX_CHUNK));
      ready.add(new ProcessEvent.Output(stream, offset + at, chunk));
    }
  }

  private boolean comesWithin(Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    while (!source.hasBuffered()) {
      if (System.nanoTime() - deadline >= 0 || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    return true;
  }
}
