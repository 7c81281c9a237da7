package dev.cubby.core.runtime;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.SandboxId;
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
   * Runs a sandbox on its disk, which is made empty if it does not exist. If it already runs from
   * this epoch or a later one, returns its address; a run from an earlier epoch is ended first. A
   * failure leaves nothing new behind, and never harms an old disk.
   *
   * @throws CubbyException {@code CONFLICT} while another sandbox runs on the disk
   */
  @Slow
  GuestAddress start(SandboxSpec spec);

  /** Does nothing if the sandbox does not run, or if a call with a later epoch came first. */
  @Slow
  void rest(SandboxId id, long epoch, Rest rest);

  /** Ends all processes of a sandbox and keeps its disk. Does nothing if it does not run. */
  @Slow
  void stop(SandboxId id);

  /** This installation's sandboxes whose guests are alive, frozen ones included. */
  Set<SandboxId> running();

  Set<SandboxId> frozen();

  /** Empty if the sandbox does not run. */
  Optional<Consumption> consumption(SandboxId id);

  Capacity capacity();
}
