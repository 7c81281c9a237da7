package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** Nothing depends on an MCP session, and a session costs nothing. */
@ExtendWith(SharedInstallation.class)
class McpSessionsTest {
  private static final String SESSION = "Mcp-Session-Id";
  private static final Pattern LIVE_OBJECTS = Pattern.compile("(?m)^Total +(\\d+)");

  private final TestInstallation cubby;

  @AutoClose
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  McpSessionsTest(TestInstallation cubby) {
    this.cubby = cubby;
  }

  @Test
  void idsCarryWorkAcrossSessionsAndServerRestarts() throws Exception {
    String first = initialize();
    String id =
        call(first, "sandbox_start", Map.of("goal", "Outlive sessions")).get("id").asString();
    try {
      cubby.restart(Part.SERVER);
      String cmd = "echo before; until [ -e go ]; do sleep 0.1; done; echo after; exit 3";
      JsonNode running =
          call(initialize(), "sandbox_exec", Map.of("id", id, "cmd", cmd, "waitSec", 0));
      assertThat(running.get("stillRunning").asBoolean()).isTrue();

      cubby.restart(Part.SERVER);
      call(first, "sandbox_exec", Map.of("id", id, "cmd", "touch go"));
      JsonNode ended =
          call(
              initialize(),
              "sandbox_procs",
              Map.of("id", id, "action", "wait", "bgId", running.get("execId")));

      assertThat(ended.get("stdout").asString()).isEqualTo("before\nafter\n");
      assertThat(ended.get("exitCode").asInt()).isEqualTo(3);
      assertThat(
              call(first, "sandbox_status", Map.of("id", id))
                  .at("/agent/thisConversation")
                  .asBoolean())
          .isTrue();
    } finally {
      cubby.client().sandbox(id).stop();
    }
  }

  @Test
  @Tag("root")
  void aThousandUnclosedSessionsLeaveNothingInMemory() throws Exception {
    initialize(200); // Loading and compiling the code does leave objects behind.
    long before = liveObjects();

    initialize(1000);

    // The smallest record of a session, its id in a set, would be three objects.
    assertThat(liveObjects() - before).isLessThan(2000);
  }

  private void initialize(int times) throws IOException, InterruptedException {
    for (int i = 0; i < times; i++) {
      initialize();
    }
  }

  /** Opens a session and returns its id. */
  private String initialize() throws IOException, InterruptedException {
    Map<String, ?> params =
        Map.of(
            "protocolVersion",
            "2025-11-25",
            "capabilities",
            Map.of(),
            "clientInfo",
            Map.of("name", "test", "version", "1"));
    return send(request("initialize", params)).headers().firstValue(SESSION).orElseThrow();
  }

  private JsonNode call(String session, String tool, Map<String, ?> arguments)
      throws IOException, InterruptedException {
    Map<String, ?> params = Map.of("name", tool, "arguments", arguments);
    String reply = send(request("tools/call", params).header(SESSION, session)).body();
    JsonNode result = Json.MAPPER.readTree(reply).path("result");
    assertThat(result.path("isError").asBoolean(true)).as(reply).isFalse();
    return result.get("structuredContent");
  }

  private HttpRequest.Builder request(String method, Map<String, ?> params) {
    Map<String, ?> message = Map.of("jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    return HttpRequest.newBuilder(URI.create(cubby.url() + "/mcp"))
        .header("Authorization", "Bearer " + cubby.key())
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(Json.MAPPER.writeValueAsString(message)));
  }

  private HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response;
  }

  /** How many objects the server holds after a full collection. */
  private long liveObjects() {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String server = Long.toString(cubby.pid(Part.SERVER));
    String histogram = Outcome.of(jcmd, server, "GC.class_histogram").succeeded().stdout();
    Matcher total = LIVE_OBJECTS.matcher(histogram);
    assertThat(total.find()).as(histogram).isTrue();
    return Long.parseLong(total.group(1));
  }
}
