package dev.cubby.bench;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Many starts at once. */
final class Bursts {
  private Bursts() {}

  /** The time until the last of them has answered. None is removed before then. */
  static Duration time(Engine engine, int count) throws Exception {
    long began = System.nanoTime();
    AtomicLong ended = new AtomicLong();
    CyclicBarrier allHeard = new CyclicBarrier(count, () -> ended.set(System.nanoTime()));
    Callable<Duration> start =
        () ->
            engine.startToFirstOutput(() -> allHeard.await(Api.TIMEOUT_SECONDS, TimeUnit.SECONDS));
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      CompletionService<Duration> starts = new ExecutorCompletionService<>(threads);
      for (int i = 0; i < count; i++) {
        var _ = starts.submit(start);
      }
      try {
        for (int i = 0; i < count; i++) {
          starts.take().get();
        }
      } finally {
        threads.shutdownNow();
      }
    }
    return Duration.ofNanos(ended.get() - began);
  }
}
