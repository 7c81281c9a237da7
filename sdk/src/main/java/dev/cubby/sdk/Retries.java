package dev.cubby.sdk;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Paces the repeats of one call, for a time that counts from its first failure. */
final class Retries {
  private static final long FIRST_PAUSE_MS = 100;
  private static final long LONGEST_PAUSE_MS = 2000;

  private final Failures failures;
  private final Duration patience;
  private @Nullable Long firstFailureNanos;
  private long pauseMs = FIRST_PAUSE_MS;

  Retries(Failures failures, Duration patience) {
    this.failures = failures;
    this.patience = patience;
  }

  /** Returns when it is time for another try, and throws {@code failure} if there is to be none. */
  void pauseOrThrow(CubbyException failure) {
    long now = System.nanoTime();
    if (firstFailureNanos == null) {
      firstFailureNanos = now;
    }
    if (Duration.ofNanos(now - firstFailureNanos).compareTo(patience) >= 0) {
      throw failure;
    }
    try {
      // At random, so that the clients of a restarted server do not all come back at once.
      Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMs / 2, pauseMs));
    } catch (InterruptedException e) {
      throw failures.interrupted(e);
    }
    pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
  }
}
