package dev.cubby.cli.host;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.Scope;
import java.net.URI;
import java.util.Optional;

/** Gets the link with which an installation's first owner chooses a password. */
final class FirstOwner {
  private FirstOwner() {}

  /** Empty once there is an owner. */
  static Optional<String> link(URI server, String ownerKey) {
    try (CubbyClient cubby = CubbyClient.create(server.toString(), ownerKey)) {
      return cubby.members().list().members().stream()
              .anyMatch(member -> member.scope() == Scope.OWNER)
          ? Optional.empty()
          : Optional.ofNullable(
              cubby.members().invite(new InvitationRequest(Scope.OWNER, null)).url());
    } catch (CubbyException e) {
      System.err.println(
          "No sign-in link could be made: %s Later, run: cubby member invite --scope owner"
              .formatted(e.problem().message()));
      return Optional.empty();
    }
  }
}
