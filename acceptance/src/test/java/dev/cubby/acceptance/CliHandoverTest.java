package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.Invitation;
import dev.cubby.sdk.Review;
import dev.cubby.sdk.ReviewRequest;
import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The commands for members, projects, reviews and reports, and so the SDK's calls under them. */
@Tag("slow")
class CliHandoverTest extends SandboxFixture {
  @Test
  void aScriptAsksForAReviewAndDeliversItsReport() {
    String[] asked = out("review", "ask", id, "Try \u001b[2Jit", "--port", "8000").split(" ", -1);
    assertThat(out("inbox")).contains(asked[1]).doesNotContain("\u001b");
    assertThat(cubby.run("report", "claim", "--sandbox", id).exitCode()).isEqualTo(1);
    HttpRequest.Builder answer =
        HttpRequest.newBuilder(URI.create(asked[1].replace("/review/", "/v1/shared/") + "/answer"))
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "{\"verdict\": \"Changes-Requested\", \"notes\": \"Bigger\"}"));
    assertThat(Visitor.send(answer, HttpResponse.BodyHandlers.discarding()).statusCode())
        .isEqualTo(200);

    Outcome waited = cubby.run("review", "wait", asked[0]);
    assertThat(waited.exitCode()).isEqualTo(1);
    String[] claim = out("report", "claim", "--sandbox", id).split(" ", -1);
    assertThat(out("report", "show", claim[0]))
        .contains("> Bigger")
        .isEqualTo(waited.stdout().strip());
    out("report", "ack", claim[0], claim[1]);
    assertThat(cubby.client().inbox().report(claim[0]).acknowledgedAt()).isNotNull();

    Review withdrawn = sandbox().review(ReviewRequest.of("Again"));
    assertThat(out("review", "cancel", withdrawn.reviewId())).endsWith("cancelled");
    assertThat(cubby.run("takeover", id).stderr()).contains("has no screen");
  }

  @Test
  void anOwnerMakesProjectsAndInvitations() {
    assertThat(out("project", "create", "By-Command")).contains("by-command");
    assertThat(cubby.run("project", "set", "--webhook", "ntfy.test/topic").stderr())
        .contains("no http or https URL");
    assertThat(cubby.run("project", "off").stderr()).contains("confirm with its name: default");
    assertThat(out("project", "off", "--dry-run")).contains("unfinished sandbox");

    JsonNode invitation =
        Json.MAPPER.readTree(out("member", "invite", "--scope", "READ", "--json"));
    assertThat(invitation.get("url").asString()).startsWith(cubby.url() + "/join#");
    String invitationId = invitation.get("id").asString();
    assertThat(out("member", "ls")).contains(invitationId);
    out("member", "uninvite", invitationId);
    assertThat(cubby.client().members().list().invitations())
        .extracting(Invitation::id)
        .doesNotContain(invitationId);
  }

  private String out(String... arguments) {
    return cubby.run(arguments).succeeded().stdout().strip();
  }
}
