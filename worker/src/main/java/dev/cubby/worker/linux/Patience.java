package dev.cubby.worker.linux;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/** Waits for something of which the kernel gives no notice. */
public final class Patience {
  private static final long MAX_PAUSE_MILLIS = 50;

  /** One try. */
  @FunctionalInterface
  public interface Attempt {
    boolean succeeds() throws IOException;
  }

  private Patience() {}

  /** Repeats an attempt, ever more slowly; false if it has not succeeded when the time is up. */
  public static boolean retry(Duration time, Attempt attempt) throws IOException {
    long start = System.nanoTime();
    for (long pause = 1; !attempt.succeeds(); pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
      if (System.nanoTime() - start > time.toNanos()) {
        return false;
      }
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    return true;
  }
}
