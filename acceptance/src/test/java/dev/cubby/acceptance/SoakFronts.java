package dev.cubby.acceptance;

import static dev.cubby.acceptance.SoakCalls.PATIENCE;
import static dev.cubby.acceptance.SoakCalls.once;

import dev.cubby.sdk.Attachment;
import dev.cubby.sdk.CdpToken;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.internal.Json;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.function.Uncheck;

/**
 * The soak's calls that go another way than REST. Each is sent once, and says whether it was
 * acknowledged.
 *
 * @param url where the clients reach Cubby
 */
record SoakFronts(CubbyClient cubby, String url, String key) {
  boolean execOverMcp(String sandbox, String command) {
    Object arguments = Map.of("id", sandbox, "cmd", command);
    Object call = Map.of("name", "sandbox_exec", "arguments", arguments);
    String request =
        Json.MAPPER.writeValueAsString(
            Map.of("jsonrpc", "2.0", "id", 1, "method", "tools/call", "params", call));
    return once(() -> cubby.mcp("/mcp").send(request, Map.of(), false, _ -> {}))
        .map(answer -> Json.MAPPER.readTree(answer).at("/result/structuredContent/exitCode"))
        .filter(code -> code.isInt() && code.intValue() == 0)
        .isPresent();
  }

  static boolean execAttached(SandboxClient sandbox, String command) {
    return once(
            () -> {
              try (Attachment attached = sandbox.attach(ExecRequest.shell(command).build())) {
                OutputStream nowhere = OutputStream.nullOutputStream();
                return Uncheck.get(() -> attached.transferTo(nowhere, nowhere));
              }
            })
        .filter(result -> Objects.equals(result.exitCode(), 0))
        .isPresent();
  }

  boolean sendToLink(String method, String path, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .timeout(PATIENCE)
            .build();
    return Visitor.HTTP
        .sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .handle((reply, _) -> reply != null && reply.statusCode() / 100 == 2)
        .join();
  }

  /** Connects to the browser, and hangs up without a word. */
  boolean connect(CdpToken token) {
    URI direct = URI.create(token.url());
    return Visitor.HTTP
        .newWebSocketBuilder()
        .header("Authorization", "Bearer " + key)
        .connectTimeout(PATIENCE)
        .buildAsync(
            URI.create(
                "%s%s?%s"
                    .formatted(
                        url.replace("http", "ws"), direct.getRawPath(), direct.getRawQuery())),
            new WebSocket.Listener() {})
        .thenAccept(WebSocket::abort)
        .handle((_, failure) -> failure == null)
        .join();
  }
}
