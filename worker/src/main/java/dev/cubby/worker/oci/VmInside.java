package dev.cubby.worker.oci;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.VmGuest;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.sdk.CubbyException;
import java.io.Closeable;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a virtual machine for what the host cannot see or do. One that stalls is passed over. */
record VmInside(GuestAddress address) {
  private static final Logger LOG = LoggerFactory.getLogger(VmInside.class);
  private static final Duration USAGE_PATIENCE = Duration.ofSeconds(1);
  private static final Duration SETTLE_PATIENCE = Duration.ofSeconds(20);

  /** CPU time stays the host's count, since rules depend on it. */
  Consumption refine(Consumption outside) {
    try {
      VmGuest.Usage usage = new VmGuest(address, USAGE_PATIENCE).usage();
      return new Consumption(
          Math.min(usage.memoryBytes(), outside.memoryBytes()),
          outside.cpuMillis(),
          usage.processes());
    } catch (CubbyException e) {
      return outside;
    }
  }

  /** As {@link VmGuest#settle}. Without an answer, the disk is as after a power cut. */
  Closeable settle(boolean hold) {
    try {
      return new VmGuest(address, SETTLE_PATIENCE).settle(hold);
    } catch (CubbyException e) {
      LOG.warn("A virtual machine did not write out its files: {}", e.getMessage());
      return () -> {};
    }
  }
}
