package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * Calls each operation on reviews, reports, takeovers and feedback, in a sandbox that has a screen.
 */
final class HandoverOperations {
  private HandoverOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    JsonNode review = api.call("askForReview", "", "{\"what\": \"Look\", \"waitSec\": 0}");
    api.parameters.put("{reviewId}", review.get("reviewId").asString());
    api.parameters.put("{token}", review.get("shareUrl").asString().replaceAll(".*/", ""));
    api.parameters.put(
        "{takeoverId}",
        api.call("askForTakeover", "", "{\"note\": \"Log in\", \"waitSec\": 0}")
            .get("takeoverId")
            .asString());
    api.parameters.put(
        "{feedbackId}",
        api.call("sendFeedback", "", "{\"message\": \"Described\"}").get("feedbackId").asString());
    for (String name : List.of("getInbox", "getSharedReview", "getTakeover", "deleteFeedback")) {
      api.call(name, "", "");
    }
    api.call("handBack", "", "{\"message\": \"Done\"}");
    api.call(
        "answerReview",
        "",
        "{\"verdict\": \"approved\", \"screenshots\": [{\"image\":"
            + " \"R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=\"}]}");

    api.parameters.put("{reportId}", api.call("getReview", "", "").get("reportId").asString());
    api.parameters.put("{number}", "1");
    for (String name : List.of("listReports", "getReport", "getScreenshot", "cancelReview")) {
      api.call(name, "", "");
    }
    String claim =
        api.call("claimReport", "", "{\"sandboxId\": %s}".formatted(review.get("sandboxId")))
            .get("claim")
            .toString();
    assertThat(
            api.call("acknowledgeReport", "", "{\"claim\": %s}".formatted(claim))
                .has("acknowledgedAt"))
        .isTrue();
    supervise(api, review.get("sandboxId").asString());
  }

  private static void supervise(OpenApiTest api, String sandbox) throws Exception {
    api.call(
        "supervise",
        "",
        "{\"conversation\": \"described\", \"provider\": \"codex\", \"acceptsGuests\": false,"
            + " \"state\": \"active\", \"turn\": 1, \"deliveries\": []}");
    try (CubbyClient agent =
        CubbyClient.create(api.cubby.url(), api.key).inConversation("described")) {
      for (String decision : List.of("approveReport", "dismissReport")) {
        Review asked =
            agent.sandbox(sandbox).review(new ReviewRequest(decision, null, null, 8000, 0.0));

        Visitor.send(
            HttpRequest.newBuilder(
                    URI.create(asked.shareUrl().replace("/review/", "/v1/shared/") + "/answer"))
                .POST(HttpRequest.BodyPublishers.ofString("{\"verdict\": \"approved\"}")),
            HttpResponse.BodyHandlers.discarding());
        api.parameters.put(
            "{reportId}", agent.inbox().awaitReview(asked.reviewId(), Duration.ZERO).reportId());
        assertThat(api.call(decision, "", "").has("resume")).isTrue();
      }
    }
  }
}
