package dev.cubby.core.egress;

import java.io.Closeable;
import java.time.Duration;

/** Closes a channel unless it is itself closed in time, since a channel's reads have no timeout. */
public final class Deadline implements AutoCloseable {
  private final Thread timer;

  public Deadline(Duration time, Closeable channel) {
    timer =
        Thread.startVirtualThread(() -> {
          try {
            Thread.sleep(time);
            Wire.close(channel);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
  }

  @Override
  public void close() {
    timer.interrupt();
  }
}
