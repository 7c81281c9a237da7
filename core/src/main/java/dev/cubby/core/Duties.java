package dev.cubby.core;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One server's background work. Each duty has its own thread, so one that stalls delays no other.
 */
public final class Duties implements Executor, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Duties.class);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

  private final ExecutorService threads =
      Executors.newThreadPerTaskExecutor(
          Thread.ofVirtual().name("core").uncaughtExceptionHandler((_, e) -> report(e)).factory());

  @Override
  public void execute(Runnable work) {
    threads.execute(work);
  }

  public void every(Duration pause, Runnable duty) {
    repeat(duty, _ -> pause);
  }

  /** For a duty that only one of the servers does. */
  public void once(Locks locks, Duration pause, Runnable duty) {
    every(
        pause,
        () -> {
          if (locks.leads()) {
            duty.run();
          }
        });
  }

  /** For a duty that waits for its own work. */
  void always(Runnable duty) {
    repeat(duty, succeeded -> succeeded ? Duration.ZERO : PAUSE_AFTER_FAILURE);
  }

  /** {@code pause} is told whether the last round succeeded. */
  void repeat(Runnable duty, Function<Boolean, Duration> pause) {
    threads.execute(() -> {
      try {
        while (!threads.isShutdown()) {
          Thread.sleep(pause.apply(attempt(duty)));
        }
      } catch (InterruptedException closing) {
        Thread.currentThread().interrupt();
      }
    });
  }

  /** Tells all work to end, and does not wait for it. */
  void interrupt() {
    threads.shutdownNow();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    threads.close();
  }

  private static boolean attempt(Runnable duty) {
    try {
      duty.run();
      return true;
    } catch (RuntimeException e) {
      report(e);
      return false;
    }
  }

  /** A refusal from the worker or a guest is routine: the duty comes round again. */
  private static void report(Throwable failure) {
    if (failure instanceof CubbyException
        || failure instanceof RejectedExecutionException
        || Thread.currentThread().isInterrupted()) {
      LOG.debug("Background work was put off", failure);
    } else if (failure instanceof RuntimeException unchecked && Store.isAway(unchecked)) {
      LOG.warn(
          "Background work waits for the store: {}",
          requireNonNull(failure.getCause()).getMessage());
    } else {
      LOG.error("Background work failed", failure);
    }
  }
}
