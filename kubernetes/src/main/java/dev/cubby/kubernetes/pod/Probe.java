package dev.cubby.kubernetes.pod;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.sdk.CubbyException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Starts a pod like a sandbox's, to see what it can reach. */
public final class Probe {
  private static final Limits SMALL = new Limits(0.5, 128 << 20, 64, 1 << 20);
  private static final Duration PATIENCE = Duration.ofSeconds(25);

  /** A cluster applies its policies to a new pod a moment late. */
  private static final Duration SETTLING = Duration.ofSeconds(4);

  private static final Duration PAUSE = Duration.ofMillis(250);

  private final Fleet fleet;
  private final Arrivals arrivals;
  private final ImageDigest guestImage;

  /** What the pod reached of the servers' Service. A NetworkPolicy lets only the first through. */
  public record Reach(boolean gateway, boolean api, String address) {}

  public Probe(Fleet fleet, ImageDigest guestImage) {
    this.fleet = fleet;
    this.arrivals = new Arrivals(fleet.pods(), fleet.settings(), fleet.clock());
    this.guestImage = guestImage;
  }

  /** Throws a {@link CubbyException} or {@link NotYet} that says why the pod did not come up. */
  public Reach run(String service, int apiPort) {
    PodRow pod =
        fleet
            .store()
            .write(db ->
                PodTable.insert(
                    db, PodRow.State.PROBE, guestImage, SMALL, "", fleet.clock().instant()));
    try {
      GuestAddress address = await(pod);
      PodGuest guest = new PodGuest(address);
      return new Reach(
          soon(() -> guest.reaches(service, PodGuest.GATEWAY_PORT)),
          !soon(() -> !guest.reaches(service, apiPort)),
          address.socket());
    } finally {
      fleet.drop(pod);
    }
  }

  private GuestAddress await(PodRow pod) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        return arrivals.await(pod);
      } catch (NotYet late) {
        if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
          throw late;
        }
      }
    }
  }

  private static boolean soon(BooleanSupplier condition) {
    long deadline = System.nanoTime() + SETTLING.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return true;
  }
}
