package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A person's turn at a sandbox's screen. */
public record Takeover(
    String takeoverId,
    Status status,
    @Doc("For a member of the project, who signs in there.") String takeoverUrl,
    @Doc("What the person said as they handed back.") @Nullable String message,
    @Nullable String handedBackBy,
    @Nullable String note,
    String sandboxId,
    @Nullable String sandboxName,
    String askedBy,
    Instant createdAt,
    String dashboardUrl) {
  /** Where a takeover stands. All but the first are final. */
  public enum Status {
    WAITING,
    HANDED_BACK,
    /** Nobody waited for it or used the screen for too long, or its sandbox ended. */
    EXPIRED
  }
}
