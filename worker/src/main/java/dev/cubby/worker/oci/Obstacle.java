package dev.cubby.worker.oci;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.internal.Json;

/** What keeps this machine from giving a level of isolation. Both are whole sentences. */
public record Obstacle(String why, String remedy) {
  static Obstacle withoutRoot(String needy) {
    return new Obstacle(
        "Cubby runs in a user namespace, and %s needs the host's root.".formatted(needy),
        "Run Cubby as root, directly on a machine or in a virtual one.");
  }

  CubbyException refusal(Isolation level) {
    return CubbyException.invalid(
        "This machine cannot give the isolation %s. %s".formatted(Json.name(level), why), remedy);
  }
}
