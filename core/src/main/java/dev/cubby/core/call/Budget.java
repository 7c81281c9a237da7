package dev.cubby.core.call;

import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.concurrent.atomic.AtomicLong;

/** A share of the heap that callers' data may fill together, so that no caller can exhaust it. */
public final class Budget {
  private final String purpose;
  private final AtomicLong free;

  /** Bytes that one holder has taken, for one thread at a time. Closing gives them back. */
  public final class Share implements AutoCloseable {
    private long held;

    private Share() {}

    /** Throws {@code NO_CAPACITY} if the budget does not have that much left. */
    public void take(long bytes) {
      if (free.addAndGet(-bytes) < 0) {
        free.addAndGet(bytes);
        throw new CubbyException(
            ErrorCode.NO_CAPACITY,
            "The server's memory for %s is in use.".formatted(purpose),
            "Retry in a moment, or move the data as a streamed file. The owner can raise"
                + " server.heap.");
      }
      held += bytes;
    }

    @Override
    public void close() {
      free.addAndGet(held);
      held = 0;
    }
  }

  /** A sixteenth of the heap, since parsing makes copies; but room for the largest request. */
  public Budget(String purpose, Settings settings) {
    this.purpose = purpose;
    this.free =
        new AtomicLong(
            Math.max(settings.get(Settings.SERVER_HEAP) / 16, settings.get(Settings.REQUEST)));
  }

  public Share share() {
    return new Share();
  }
}
