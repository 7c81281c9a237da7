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
   * Runs a sandbox on its disk, which is made empty if it does not exist. If the sandbox already
   * runs, returns its address. A failure leaves nothing new behind, and never harms an old disk.
   */
  GuestAddress start(SandboxSpec spec);

  /** Ends all processes of a sandbox and keeps its disk. Does nothing if it does not run. */
  void stop(SandboxId id);

  /** This installation's sandboxes whose guests are alive. */
  Set<SandboxId> running();

  /** Empty if the sandbox does not run. */
  Optional<Consumption> consumption(SandboxId id);

  Capacity capacity();
}
