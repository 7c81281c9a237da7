package dev.cubby.core.call;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for work that goes on whatever becomes of the call. */
public final class Futures {
  private Futures() {}

  /** Returns whether the work ended in time, and throws what it threw. */
  public static boolean await(Future<?> work, Duration patience) {
    try {
      work.get(patience.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CubbyException(
          ErrorCode.UNAVAILABLE, "The server is shutting down.", "Ask again once it is back.", e);
    }
  }
}
