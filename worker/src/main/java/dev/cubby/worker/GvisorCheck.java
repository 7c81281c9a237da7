package dev.cubby.worker;

import dev.cubby.worker.oci.RunscCheck;

/** What {@code doctor} says of the isolation gvisor. */
final class GvisorCheck {
  private static final String NAME = "gvisor";

  private GvisorCheck() {}

  /** Never a warning, since a machine without it lacks nothing until a sandbox asks for it. */
  static Finding run() {
    return Finding.ok(
        NAME,
        RunscCheck.obstacle()
            .map(obstacle ->
                "Optional, and not offered. %s %s".formatted(obstacle.why(), obstacle.remedy()))
            .orElse("Sandboxes can have the isolation gvisor."));
  }
}
