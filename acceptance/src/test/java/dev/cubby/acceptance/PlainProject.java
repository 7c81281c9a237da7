package dev.cubby.acceptance;

import static dev.cubby.acceptance.Answers.json;
import static dev.cubby.acceptance.Answers.succeeded;
import static dev.cubby.acceptance.RequestBodies.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * A project, called over plain HTTP, so that no client refuses a request before the server can. A
 * route is a method and a path.
 */
record PlainProject(TestInstallation cubby, HttpClient http, String key) {
  private static final List<String> PROJECT_LISTS =
      List.of(
          "artifacts",
          "audit",
          "devices",
          "environments",
          "images",
          "inbox",
          "keys",
          "logs/search",
          "members",
          "projects",
          "reports",
          "sandboxes",
          "secrets",
          "snapshots",
          "versions",
          "workspaces");
  private static final List<String> SANDBOX_LISTS =
      List.of("checkpoints", "egress", "executions", "ports", "processes", "services", "steps");

  static PlainProject create(TestInstallation cubby, HttpClient http, String name) {
    return new PlainProject(
        cubby, http, cubby.client().createKey(new KeyRequest("own", Scope.OWNER, name)).secret());
  }

  JsonNode ok(String route, String body) {
    return json(succeeded(send(route, body)));
  }

  HttpResponse<String> send(String route, String body) {
    return send(request(route, bytes(body)));
  }

  HttpResponse<String> e2b(String route, String body) {
    return send(anonymous(route, bytes(body)).header("X-API-Key", key));
  }

  HttpRequest.Builder request(String route, byte[] body) {
    return anonymous(route, body).header("Authorization", "Bearer " + key);
  }

  HttpRequest.Builder anonymous(String route, byte[] body) {
    int space = route.indexOf(' ');
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(cubby.url() + route.substring(space + 1)))
            .method(route.substring(0, space), HttpRequest.BodyPublishers.ofByteArray(body))
            .header("Content-Type", "application/json")
            .timeout(SandboxFixture.PATIENCE);
    return route.matches("POST /v1/(join|session).*")
        ? request.header("Origin", cubby.url())
        : request;
  }

  HttpResponse<String> send(HttpRequest.Builder request) {
    try {
      return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  HttpRequest.Builder toNewE2bSandbox(String route, String body) {
    JsonNode sandbox =
        json(succeeded(e2b("POST /sandboxes", "{'templateID': 'base', 'timeout': 600}")));
    return anonymous(route, bytes(body))
        .header("E2b-Sandbox-Id", sandbox.get("sandboxID").asString())
        .header("E2b-Sandbox-Port", "49983")
        .header("X-Access-Token", sandbox.get("envdAccessToken").asString());
  }

  /** Sends the headers of a start, and none of its body. */
  Socket announce(int length, String moreHeaders) throws IOException {
    return announce("POST /v1/sandboxes", length, moreHeaders);
  }

  Socket announce(String route, long length, String moreHeaders) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), cubby.port());
    socket.setSoTimeout((int) SandboxFixture.PATIENCE.toMillis());
    String head =
        "%s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\nConnection: close\r\n%s\r\n"
            .formatted(route, cubby.port(), key, length, moreHeaders);
    socket.getOutputStream().write(head.getBytes(UTF_8));
    return socket;
  }

  JsonNode sandboxes() {
    return ok("GET /v1/sandboxes", "").get("sandboxes");
  }

  /** Returns its path. */
  String start(String name) {
    ok("POST /v1/sandboxes", "{'name': '%s', 'size': 0.5, 'waitSec': 120}".formatted(name));
    return "/v1/sandboxes/" + name;
  }

  /** Returns the id of a command that must succeed. */
  String run(String sandbox, String cmd) {
    JsonNode result =
        ok("POST " + sandbox + "/processes", "{'cmd': '%s', 'waitSec': 110}".formatted(cmd));
    assertThat(result.path("exitCode").asInt(-1)).as("the exit code of %s", result).isZero();
    return result.get("execId").asString();
  }

  String invitation() {
    return URI.create(ok("POST /v1/invitations", "{}").get("url").asString()).getFragment();
  }

  /** What the project has, and whether each of its sandboxes is awake. */
  Map<String, Object> state() {
    Map<String, Object> state = new TreeMap<>();
    List<String> lists = new ArrayList<>(PROJECT_LISTS);
    for (JsonNode sandbox : sandboxes()) {
      String path = "sandboxes/" + sandbox.get("id").asString();
      state.put(path, sandbox.get("status"));
      SANDBOX_LISTS.forEach(list -> lists.add(path + "/" + list));
    }
    for (String list : lists) {
      JsonNode page = ok("GET /v1/" + list, "");
      // A full page does not grow, but its ids change.
      state.put(
          list, List.of(page.valueStream().map(JsonNode::size).toList(), page.findValues("id")));
    }
    return state;
  }
}
