package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Whether a review's answer will start its agent's next turn, and what has become of it. */
public record Resume(
    State state,
    @Doc("The same as a sentence or two, for a person.") String text,
    @Doc("Such as claude-code.") String provider,
    @Doc("The agent's own id of the conversation. A share link is not told.")
        @Nullable String nativeId,
    @Doc("Who let a guest's report through.") @Nullable String approvedBy) {
  /** The first three are the supervisor's, and the rest the report's. */
  public enum State {
    WILL_RESUME,
    OFFLINE,
    STOPPED,
    NEEDS_APPROVAL,
    QUEUED,
    RUNNING,
    FAILED,
    UNCERTAIN,
    DELIVERED,
    DISMISSED
  }
}
