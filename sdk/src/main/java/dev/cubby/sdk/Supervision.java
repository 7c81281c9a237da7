package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a supervisor has to say. It says it again every few seconds, and so registers every
 * review of its conversation.
 */
public record Supervision(
    @Doc("What the agent's calls carry as X-Cubby-Conversation.") String conversation,
    @Doc("Such as claude-code.") String provider,
    @Doc("The agent's own id of the conversation, once it is known.") @Nullable String nativeId,
    @Doc("Whether a report by a guest needs no approval.") boolean acceptsGuests,
    State state,
    @Doc("The number of the turn that runs, or is about to.") int turn,
    @Doc("What has become of up to 200 reports.") List<Delivery> deliveries) {
  /** One that is blocked starts no turn until a person has dealt with a failed one. */
  public enum State {
    ACTIVE,
    BLOCKED,
    STOPPED
  }

  /** Where one report stands. */
  public record Delivery(
      String reportId,
      @Doc(
              "queued, running, failed, uncertain, delivered or dismissed. The last two acknowledge"
                  + " it.")
          Resume.State state) {}
}
