package dev.cubby.core.call;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps virtual threads from starving. One that waits while a class is loaded or initialised keeps
 * its carrier. With few cores all carriers can thus wait for a thread that needs one, and then only
 * more carriers help.
 */
public final class Carriers {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** The size of the JDK's pool. */
  private static final int MOST = 256;

  private Carriers() {}

  /** Watches until the returned thread is interrupted. */
  public static Thread watch() {
    return Thread.ofPlatform().name("carriers").daemon().start(Carriers::keepFree);
  }

  private static void keepFree() {
    VirtualThreadSchedulerMXBean scheduler =
        ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
    Logger log = LoggerFactory.getLogger(Carriers.class);
    int usual = scheduler.getParallelism();
    try {
      while (true) {
        Thread probe = Thread.startVirtualThread(() -> {});
        while (!probe.join(PATIENCE)) {
          scheduler.setParallelism(
              Math.clamp(2L * scheduler.getParallelism(), usual, Math.max(usual, MOST)));
        }
        int needed = scheduler.getParallelism();
        Thread.sleep(PATIENCE);
        if (needed > usual) {
          log.warn(
              "Work stood still until {} threads were given to it, in place of {}.", needed, usual);
          scheduler.setParallelism(usual);
        }
      }
    } catch (InterruptedException _) {
      scheduler.setParallelism(usual);
    }
  }
}
