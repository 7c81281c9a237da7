package dev.cubby.server.rest;

import dev.cubby.core.handover.Handovers;
import dev.cubby.core.handover.Takeovers;
import dev.cubby.sdk.Feedback;
import dev.cubby.sdk.FeedbackRequest;
import dev.cubby.sdk.HandBack;
import dev.cubby.sdk.Inbox;
import dev.cubby.sdk.Takeover;
import dev.cubby.sdk.TakeoverRequest;
import java.util.List;

/** The routes of the inbox, of takeovers and of feedback. */
final class InboxRoutes {
  private InboxRoutes() {}

  static List<Route> of(Handovers handovers) {
    Takeovers takeovers = handovers.takeovers();
    return List.of(
        Route.of("GET /v1/inbox", "getInbox", "List what agents want of people.")
            .returns(Inbox.class, call -> handovers.inbox(call.caller())),
        Route.of(
                "POST /v1/sandboxes/{id}/takeovers",
                "askForTakeover",
                "Ask a person to use the screen, and wait until they hand back. A repeat resumes"
                    + " the wait.")
            .body(TakeoverRequest.class)
            .returns(
                Takeover.class,
                call ->
                    takeovers.ask(call.caller(), call.sandbox(), call.body(TakeoverRequest.class))),
        Route.of("GET /v1/takeovers/{takeoverId}", "getTakeover", "Describe a takeover.")
            .returns(Takeover.class, call -> takeovers.get(call.caller(), call.path("takeoverId"))),
        Route.of(
                "POST /v1/takeovers/{takeoverId}/hand-back",
                "handBack",
                "End a takeover, with a message for the agent.")
            .body(HandBack.class)
            .returns(
                Takeover.class,
                call ->
                    takeovers.handBack(
                        call.caller(), call.path("takeoverId"), call.body(HandBack.class))),
        Route.of("POST /v1/feedback", "sendFeedback", "Put a message in the owner's inbox.")
            .body(FeedbackRequest.class)
            .returns(
                Feedback.class,
                call -> handovers.feedback().send(call.caller(), call.body(FeedbackRequest.class))),
        Route.of(
                "DELETE /v1/feedback/{feedbackId}",
                "deleteFeedback",
                "Delete one. Needs the scope owner.")
            .returns(
                Feedback.class,
                call -> handovers.feedback().delete(call.caller(), call.path("feedbackId"))));
  }
}
