package dev.cubby.core.runtime;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Isolation;
import java.util.Optional;
import java.util.Set;

/**
 * Runs sandboxes. Safe for many threads, also on one id. Sandboxes outlive the process that
 * implements this, and a new one adopts them.
 *
 * <p>While the runtime cannot be reached, every method throws {@code UNAVAILABLE} with the command
 * that fixes it.
 */
public interface SandboxRuntime {
  /**
   * Does nothing if sandboxes can have this level now. Every runtime gives {@link
   * Isolation#CONTAINER}.
   *
   * @throws CubbyException {@code INVALID}, with what the owner can do about it
   */
  void require(Isolation isolation);

  /**
   * Runs a sandbox on its disk, which is made empty if it does not exist. If it already runs from
   * this epoch or a later one, returns its address; a run from an earlier epoch is ended first. A
   * failure leaves nothing new behind, and never harms an old disk. It never runs with less
   * isolation than asked: a weaker run is ended too, and a level that cannot be given is refused as
   * by {@link #require}.
   *
   * @throws CubbyException {@code CONFLICT} while another sandbox runs on the disk; {@code ENDED}
   *     if its last run took the disk's latest files with it, until that has been stopped
   * @throws NotYet if the runtime has to wait for something, and would say what
   */
  @Slow
  GuestAddress start(SandboxSpec spec);

  /** Does nothing if the sandbox does not run, or if a call with a later epoch came first. */
  @Slow
  void rest(SandboxId id, long epoch, Rest rest);

  /** Ends all processes of a sandbox and keeps its disk. Does nothing if it does not run. */
  @Slow
  void stop(SandboxId id);

  /** As {@link #stop}, for a sandbox whose disk is about to be deleted, and so need not be kept. */
  @Slow
  default void discard(SandboxId id, DiskId disk) {
    stop(id);
  }

  /** Why its processes ended unasked, if the runtime knows, until it is stopped or started. */
  default Optional<Loss> loss(SandboxId id) {
    return Optional.empty();
  }

  /** The sandboxes whose {@link #loss} took files with it. */
  default Set<SandboxId> lost() {
    return Set.of();
  }

  /** This installation's sandboxes whose guests are alive or coming, frozen ones included. */
  Set<SandboxId> running();

  Set<SandboxId> frozen();

  /** Empty if the sandbox does not run. */
  Optional<Consumption> consumption(SandboxId id);

  /** That part of {@link #consumption}, for which a worker waits on no guest. */
  default Optional<Long> cpuMillis(SandboxId id) {
    return consumption(id).map(Consumption::cpuMillis);
  }

  Capacity capacity();
}
