package dev.cubby.core.sandbox;

import dev.cubby.core.guest.Guest;
import dev.cubby.core.guest.SocketGuest;
import dev.cubby.sdk.SandboxStatus;
import java.util.Optional;

/**
 * A sandbox that is ready, with the way to its guest.
 *
 * @param woken whether it was parked until this call, so that its earlier processes are gone
 */
public record Running(SandboxRow row, Guest guest, boolean woken) {
  public static Optional<Running> of(SandboxRow row) {
    String socket = row.guestSocket();
    return row.status() == SandboxStatus.READY && socket != null
        ? Optional.of(new Running(row, new SocketGuest(socket), false))
        : Optional.empty();
  }
}
