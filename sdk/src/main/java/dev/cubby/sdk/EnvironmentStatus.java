package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sandbox's environment, with the health of its endpoints. */
public record EnvironmentStatus(String name, List<Connection> connections) {

  /** Whether the server could open a TCP connection to one endpoint. */
  public record Connection(
      String endpoint,
      boolean reachable,
      @Doc("Why it is not.") @Nullable String detail,
      Instant checkedAt) {}
}
