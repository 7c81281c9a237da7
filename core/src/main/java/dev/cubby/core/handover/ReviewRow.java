package dev.cubby.core.handover;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Review;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A review as stored, with the gist of its report.
 *
 * @param service null if the screen was asked for
 * @param guestKey null if it shows the screen
 * @param askerKey the id of the key, membership or grant with which its link ends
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
    String askerKey,
    @Nullable String conversation,
    Instant createdAt,
    Instant expiresAt,
    @Nullable Reply reply) {
  record Reply(String reportId, @Nullable String notes, @Nullable String author, boolean signedIn) {
    boolean readsAs(Reply other) {
      return Objects.equals(notes, other.notes)
          && Objects.equals(author, other.author)
          && signedIn == other.signedIn;
    }
  }

  boolean isPending() {
    return status == Review.Status.PENDING;
  }

  Review.Subject subject() {
    return guestKey == null ? Review.Subject.BOX : Review.Subject.WEB;
  }

  boolean screenStandsIn() {
    return service != null && guestKey == null;
  }
}
