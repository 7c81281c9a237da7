package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Calls each operation on consent and grants, for the member who is signed in. */
final class GrantOperations {
  private GrantOperations() {}

  static void callAll(OpenApiTest api, String project) throws Exception {
    // The example of RFC 7636.
    String verifier = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
    String client =
        post(api, "register", "application/json", "{\"redirect_uris\": [\"http://127.0.0.1/\"]}")
            .get("client_id")
            .asString();
    String query =
        "response_type=code&code_challenge_method=S256"
            + "&code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM&client_id="
            + client;
    for (String name : List.of("readConsent", "denyConsent")) {
      api.call(name, "", "{\"query\": \"%s\"}".formatted(query));
    }
    String answer =
        api.call(
                "approveConsent",
                "",
                "{\"query\": \"%s\", \"project\": \"%s\", \"scope\": \"read\"}"
                    .formatted(query, project))
            .get("url")
            .asString();
    post(
        api,
        "token",
        "application/x-www-form-urlencoded",
        "grant_type=authorization_code&client_id=%s&code_verifier=%s&%s"
            .formatted(client, verifier, URI.create(answer).getRawQuery()));
    api.parameters.put("{grantId}", api.call("listGrants", "", "").at("/grants/0/id").asString());
    api.call("revokeGrant", "", "");
  }

  /** OAuth's own endpoints are not in the OpenAPI document. */
  private static JsonNode post(OpenApiTest api, String endpoint, String type, String body)
      throws Exception {
    try (HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      HttpResponse<String> response =
          http.send(
              HttpRequest.newBuilder(URI.create(api.cubby.url() + "/oauth/" + endpoint))
                  .header("Content-Type", type)
                  .POST(HttpRequest.BodyPublishers.ofString(body))
                  .build(),
              HttpResponse.BodyHandlers.ofString());
      assertThat(response.statusCode()).as(response.body()).isIn(200, 201);
      return Json.MAPPER.readTree(response.body());
    }
  }
}
