package dev.cubby.core.handover;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Review;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A review as stored, with the gist of its report.
 *
 * @param service null if it shows the screen
 */
record ReviewRow(
    String id,
    ProjectId project,
    SandboxId sandbox,
    @Nullable String sandboxName,
    Review.Status status,
    String what,
    @Nullable String service,
    @Nullable String guestKey,
    String askedBy,
    @Nullable String conversation,
    Instant createdAt,
    Instant expiresAt,
    @Nullable Reply reply) {
  record Reply(
      String reportId, @Nullable String notes, @Nullable String author, boolean signedIn) {}

  boolean isPending() {
    return status == Review.Status.PENDING;
  }

  Review.Subject subject() {
    return service == null ? Review.Subject.BOX : Review.Subject.WEB;
  }
}
