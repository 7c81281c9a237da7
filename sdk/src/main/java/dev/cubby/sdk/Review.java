package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A hand-over to a person. Their answer is a {@link Report}. */
public record Review(
    String reviewId,
    Status status,
    @Doc("Opens it with no sign-in, for whoever has the link. Needs the scope write.")
        @Nullable String shareUrl,
    @Doc("Once it is answered. The report has the screenshots and page errors.")
        @Nullable String reportId,
    @Doc("The person's words.") @Nullable String notes,
    @Nullable String author,
    @Doc("Whether a signed-in member answered. If not, anyone with the link may have.")
        @Nullable Boolean signedIn,
    @Nullable String notice,
    @Doc("Absent unless the agent has a supervisor.") @Nullable Resume resume,
    String what,
    Subject open,
    String sandboxId,
    @Nullable String sandboxName,
    String askedBy,
    Instant createdAt,
    @Doc("When the link stops working.") Instant expiresAt,
    String dashboardUrl) {
  /** Where a review stands. All but the first are final. */
  public enum Status {
    PENDING,
    APPROVED,
    CHANGES_REQUESTED,
    EXPIRED,
    CANCELLED
  }

  /** What the person is shown. */
  public enum Subject {
    WEB,
    BOX
  }
}
