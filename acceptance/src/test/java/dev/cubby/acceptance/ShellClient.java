package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Calls the tools of {@code /mcp/shell}, each in a connection of its own and with no session. */
record ShellClient(TestInstallation cubby) {
  /** The result of a call that must succeed. */
  JsonNode call(String tool, Map<String, ?> arguments) {
    Map<String, ?> message =
        Map.of(
            "jsonrpc",
            "2.0",
            "id",
            1,
            "method",
            "tools/call",
            "params",
            Map.of("name", tool, "arguments", arguments));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(cubby.url() + "/mcp/shell"))
            .header("Authorization", "Bearer " + cubby.key())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(message)))
            .build();
    try (HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      String reply = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
      JsonNode result = Json.MAPPER.readTree(reply).path("result");
      assertThat(result.path("isError").asBoolean(true)).as(reply).isFalse();
      return result.get("structuredContent");
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
