package dev.cubby.core.handover;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Supervision;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a review stands with the supervisor of its conversation.
 *
 * @param report null until it is answered
 */
record Standing(
    String provider,
    @Nullable String nativeId,
    boolean acceptsGuests,
    Supervision.State supervisor,
    Instant heardAt,
    @Nullable Progress report) {
  private static final Duration SILENCE = Duration.ofSeconds(30);
  private static final String RETRY =
      "Whoever runs the agent can repeat the turn with cubby agent retry.";

  record Progress(
      boolean signedIn,
      @Nullable String approvedBy,
      Resume.@Nullable State delivery,
      boolean acknowledged) {}

  boolean needsApproval() {
    return report != null
        && supervisor != Supervision.State.STOPPED
        && !acceptsGuests
        && !report.signedIn()
        && report.approvedBy() == null
        && !report.acknowledged();
  }

  Resume view(Instant now) {
    Resume.State state = state(now);
    return new Resume(
        state, text(state), provider, nativeId, report == null ? null : report.approvedBy());
  }

  private Resume.State state(Instant now) {
    Resume.State delivery = report == null ? null : report.delivery();
    if (report != null && report.acknowledged()) {
      return delivery == Resume.State.DISMISSED ? delivery : Resume.State.DELIVERED;
    }
    if (supervisor == Supervision.State.STOPPED) {
      return Resume.State.STOPPED;
    }
    if (delivery == Resume.State.FAILED || delivery == Resume.State.UNCERTAIN) {
      return delivery;
    }
    if (needsApproval()) {
      return Resume.State.NEEDS_APPROVAL;
    }

    if (heardAt.plus(SILENCE).isBefore(now)) {
      return Resume.State.OFFLINE;
    }
    return report == null
        ? Resume.State.WILL_RESUME
        : requireNonNullElse(delivery, Resume.State.QUEUED);
  }

  private String text(Resume.State state) {
    String blocked =
        supervisor == Supervision.State.BLOCKED
            ? " But an earlier turn went wrong, and whoever runs the agent must deal with that"
                + " first."
            : "";
    return switch (state) {
      case WILL_RESUME ->
          (acceptsGuests
                  ? "An answer resumes the agent."
                  : "A member's answer resumes the agent. A guest's waits for a member's approval.")
              + blocked;
      case OFFLINE -> "The agent's supervisor is offline. The answer is kept until it is back.";
      case STOPPED -> "The agent's supervisor was stopped, so an answer does not resume it.";
      case NEEDS_APPROVAL ->
          "A guest wrote this answer, so the agent gets it once a member approves.";
      case QUEUED -> "The answer is queued for the agent's next turn." + blocked;
      case RUNNING -> "The agent is working on the answer.";
      case FAILED -> "The agent's turn failed, or ended without reading the answer. " + RETRY;
      case UNCERTAIN -> "The agent's turn was cut off, and nobody knows how far it got. " + RETRY;
      case DELIVERED -> "The agent has read the answer, and finished its turn.";
      case DISMISSED -> "The answer was set aside, and does not resume the agent.";
    };
  }
}
