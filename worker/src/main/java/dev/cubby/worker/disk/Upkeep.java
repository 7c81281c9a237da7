package dev.cubby.worker.disk;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Repeats a chore on a thread of its own, since the kernel gives no notice of what it watches. */
final class Upkeep implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(2);

  /** No sandbox writes faster. */
  private static final long FASTEST_BYTES_PER_MILLISECOND = 4L << 20;

  interface Chore {
    /** Returns how long to wait before the next round. */
    Duration run() throws IOException;
  }

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread;

  Upkeep(String name, Chore chore) {
    thread = Thread.ofPlatform().name(name).daemon().start(() -> repeat(chore));
  }

  /** The least time in which sandboxes could write so much. */
  static Duration timeToWrite(long bytes) {
    return Duration.ofMillis(bytes / FASTEST_BYTES_PER_MILLISECOND);
  }

  /** Waits for the present round. */
  @Override
  public void close() {
    closed.countDown();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void repeat(Chore chore) {
    try {
      for (Duration pause = Duration.ZERO; !closed.await(pause.toNanos(), TimeUnit.NANOSECONDS); ) {
        try {
          pause = chore.run();
        } catch (IOException | RuntimeException e) {
          LOG.warn("The upkeep of the {} failed.", Thread.currentThread().getName(), e);
          pause = AFTER_FAILURE;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
