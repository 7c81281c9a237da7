package dev.cubby.core.call;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CarriersTest {
  private static final CountDownLatch RELEASED = new CountDownLatch(1);

  /** Whoever needs it keeps a carrier until the release. */
  private static final class Slow {
    static final boolean READY = awaitRelease();

    private static boolean awaitRelease() {
      try {
        return RELEASED.await(5, TimeUnit.MINUTES);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  @Test
  void aThreadRunsThoughAllCarriersWaitForIt() throws InterruptedException {
    int cores = Runtime.getRuntime().availableProcessors();
    CountDownLatch carried = new CountDownLatch(cores);
    for (int count = 0; count < cores; count++) {
      Thread.startVirtualThread(() -> {
        carried.countDown();
        assertThat(Slow.READY).isTrue();
      });
    }
    carried.await();
    Thread releaser = Thread.startVirtualThread(RELEASED::countDown);
    assertThat(releaser.join(Duration.ofMillis(500))).as("it ran with no help").isFalse();

    Thread watcher = Carriers.watch();
    try {
      assertThat(releaser.join(Duration.ofMinutes(1))).isTrue();
    } finally {
      RELEASED.countDown();
      watcher.interrupt();
      watcher.join();
    }
  }
}
