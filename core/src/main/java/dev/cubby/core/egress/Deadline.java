package dev.cubby.core.egress;

import java.io.Closeable;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Closes a channel unless it is itself closed in time, since a channel's reads have no timeout. */
public final class Deadline implements AutoCloseable {
  /** A sleeping thread for each would hold its memory until it next ran, however early it ended. */
  private static final ScheduledExecutorService ALARMS = alarms();

  private final Future<?> alarm;

  public Deadline(Duration time, Closeable channel) {
    alarm =
        ALARMS.schedule(
            () -> Thread.startVirtualThread(() -> Wire.close(channel)), // Closing may block.
            time.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    alarm.cancel(false);
  }

  private static ScheduledExecutorService alarms() {
    var executor =
        new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("egress-deadlines").daemon().factory());
    executor.setRemoveOnCancelPolicy(true);
    return executor;
  }
}
