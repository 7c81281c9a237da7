package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Who gets a sandbox's mouse, and for how long. */
abstract class LiveScreenTest extends ScreenFixture {
  @Test
  void aReviewsLinkHasTheMouseUntilTheReviewEnds() {
    Review withdrawn = sandbox().review(ReviewRequest.of("First"));
    try (Viewer viewer = Viewer.connect(cubby, shared(withdrawn) + "/screen")) {
      assertMoves(viewer, 11);
      cubby.client().inbox().cancelReview(withdrawn.reviewId());
      viewer.awaitClosed();
    }

    String answered = shared(sandbox().review(ReviewRequest.of("Second")));
    try (Viewer viewer = Viewer.connect(cubby, answered + "/screen")) {
      assertMoves(viewer, 12);
      send(
          request(answered + "/answer")
              .POST(HttpRequest.BodyPublishers.ofString("{\"verdict\": \"approved\"}")));
      viewer.awaitClosed();
    }
    assertTurnedAway(answered + "/screen");

    Review ofTheApp = sandbox().review(new ReviewRequest("Third", null, null, 3000, 0.0));
    assertTurnedAway(shared(ofTheApp) + "/screen");
  }

  @Test
  void aWatcherHasNoMouseAndAMemberHasItUntilTheySignOut() {
    String live = "/v1/sandboxes/%s/screen/live".formatted(id);
    String link = cubby.client().members().invite(new InvitationRequest(Scope.WRITE, null)).url();
    HttpResponse<String> joined =
        send(
            request("/v1/join")
                .POST(
                    HttpRequest.BodyPublishers.ofString(
                        Json.MAPPER.writeValueAsString(
                            Map.of(
                                "token",
                                URI.create(link).getFragment(),
                                "name",
                                "screen user",
                                "password",
                                "a password")))));
    String[] member = {
      "Cookie", joined.headers().firstValue("Set-Cookie").orElseThrow().replaceFirst(";.*", ""),
      "X-Cubby-Proof", Json.MAPPER.readTree(joined.body()).get("proof").asString(),
      "Origin", cubby.url()
    };
    ApiKey key = cubby.client().createKey(new KeyRequest("watcher", Scope.READ, null));
    String[] reader = {"Authorization", "Bearer " + key.secret()};

    try (Viewer controller = Viewer.connect(cubby, live + "?control=true", member);
        Viewer watcher = Viewer.connect(cubby, live, reader)) {
      assertMoves(controller, 21);
      assertTurnedAway(live + "?control=true", reader);
      assertThat(watcher.isOpen()).isTrue();
      watcher.moveMouse(22, 22);
      watcher.awaitClosed();
      assertThat(mouse()).startsWith("x:21 ");

      send(
          HttpRequest.newBuilder(URI.create(cubby.url() + "/v1/session")).headers(member).DELETE());
      controller.awaitClosed();
    } finally {
      cubby.client().revokeKey(key.id());
      cubby.client().members().remove("screen user");
    }
  }

  private void assertMoves(Viewer viewer, int to) {
    viewer.moveMouse(to, to);
    patiently().until(() -> mouse().startsWith("x:%d ".formatted(to)));
  }

  private void assertTurnedAway(String path, String... headers) {
    try (Viewer viewer = Viewer.connect(cubby, path, headers)) {
      assertThat(viewer.awaitClosed()).contains("\"forbidden\"");
    }
  }

  private String mouse() {
    return run("xdotool getmouselocation");
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(cubby.url() + path)).header("Origin", cubby.url());
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) {
    HttpResponse<String> response = Visitor.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isBetween(200, 204);
    return response;
  }

  private static String shared(Review review) {
    return URI.create(review.shareUrl()).getPath().replace("/review/", "/v1/shared/");
  }
}
