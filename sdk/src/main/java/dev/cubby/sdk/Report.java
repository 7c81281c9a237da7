package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A person's answer to a review. It outlives its sandbox. */
public record Report(
    String reportId,
    Verdict verdict,
    @Nullable String notes,
    @Doc("A member's name; or, unless signedIn, whatever name was typed.") @Nullable String author,
    @Doc("Whether a signed-in member wrote it. If not, anyone with the link may have.")
        boolean signedIn,
    List<Screenshot> screenshots,
    @Doc("The errors of previewed pages since the review was asked for; at most 20 kinds.")
        List<LogEntry> pageErrors,
    String reviewId,
    String what,
    String sandboxId,
    @Doc("The conversation that asked, if its client said.") @Nullable String conversation,
    Instant createdAt,
    @Doc("Until then, nobody else can claim it.") @Nullable Instant claimedUntil,
    @Nullable Instant acknowledgedAt,
    @Doc("Absent unless the agent has a supervisor.") @Nullable Resume resume,
    @Doc("All this as text, to paste into a conversation.") String message,
    String dashboardUrl) {
  /** What the person decided. */
  public enum Verdict {
    APPROVED,
    CHANGES_REQUESTED
  }

  /** A picture that the person marked up. They are numbered from 1. */
  public record Screenshot(
      int number, @Nullable String note, String type, @Doc("In bytes.") long size) {}
}
