package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.Guest;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.SocketGuest;
import dev.cubby.sdk.SandboxStatus;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A sandbox that is ready, with the way to its guest. */
public record Running(SandboxRow row, Guest guest) {
  public static Optional<Running> of(Context context, SandboxRow row) {
    String socket = row.guestSocket();
    if (row.status() != SandboxStatus.READY || socket == null) {
      return Optional.empty();
    }
    String pass = row.guestPass();
    String token = pass == null ? "" : context.vault().open(pass, row.id().value()).orElse("");
    return Optional.of(new Running(row, new SocketGuest(new GuestAddress(socket, token))));
  }

  /** That it has been woken without its processes, until a command's result has said so. */
  public @Nullable String notice() {
    return row.notice();
  }
}
