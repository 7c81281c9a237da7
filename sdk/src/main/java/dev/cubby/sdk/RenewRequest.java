package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Moves a sandbox's deadlines. A field that is left out keeps its value. */
public record RenewRequest(
    @Doc("End the sandbox this many seconds from now; 0 removes the limit.")
        @Nullable Long ttlSeconds,
    @Doc("End the sandbox after this many idle minutes, counted from now; 0 removes the limit.")
        @Nullable Double idleTimeoutMin,
    @Doc("In place of idleTimeoutMin, in seconds.") @Nullable Long idleSeconds) {

  public RenewRequest(@Nullable Long ttlSeconds, @Nullable Double idleTimeoutMin) {
    this(ttlSeconds, idleTimeoutMin, null);
  }

  /** Zero removes a limit, and null keeps it. */
  public static RenewRequest of(@Nullable Duration ttl, @Nullable Duration idleTimeout) {
    return new RenewRequest(
        ttl == null ? null : Durations.wholeSeconds(ttl),
        idleTimeout == null ? null : Durations.minutes(idleTimeout));
  }
}
