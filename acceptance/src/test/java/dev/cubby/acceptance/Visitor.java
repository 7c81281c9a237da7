package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.StringJoiner;
import tools.jackson.databind.JsonNode;

/**
 * Someone with a preview's URL. Whatever its host's name, the requests go to this machine's
 * loopback.
 */
record Visitor(URI preview) {
  /** With Java's defaults, which offer h2c. */
  static final HttpClient HTTP = HttpClient.newHttpClient();

  Visitor(String url) {
    this(URI.create(url));
  }

  String origin() {
    return preview.getScheme() + "://" + preview.getAuthority();
  }

  /** {@code headers} are names and values in turn. */
  HttpRequest.Builder request(String target, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + preview.getPort() + target))
            .header("Host", preview.getAuthority())
            .timeout(SandboxFixture.PATIENCE);
    return headers.length == 0 ? request : request.headers(headers);
  }

  HttpResponse<String> get(String target, String... headers) {
    return send(request(target, headers), HttpResponse.BodyHandlers.ofString());
  }

  /** What the echo app saw of a request. */
  JsonNode seen(String target, String... headers) {
    HttpResponse<String> response = get(target, headers);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Json.MAPPER.readTree(response.body());
  }

  /** The target at which the echo app answers with these names and values. */
  static String saying(String... pairs) {
    StringJoiner query = new StringJoiner("&", "/say?", "");
    for (int at = 0; at < pairs.length; at += 2) {
      query.add(pairs[at] + "=" + URLEncoder.encode(pairs[at + 1], UTF_8));
    }
    return query.toString();
  }

  static <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    try {
      return HTTP.send(request.build(), body);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Upgrades a connection to the echo app, which then mirrors its bytes. */
  Socket upgrade() throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), preview.getPort());
    socket.setSoTimeout((int) SandboxFixture.PATIENCE.toMillis());
    socket
        .getOutputStream()
        .write(
            "GET / HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
                .formatted(preview.getAuthority())
                .getBytes(UTF_8));
    StringBuilder head = new StringBuilder();
    for (int next; head.indexOf("\r\n\r\n") < 0 && (next = socket.getInputStream().read()) >= 0; ) {
      head.append((char) next);
    }
    assertThat(head).startsWith("HTTP/1.1 101").contains("Seen-Host: " + preview.getAuthority());
    return socket;
  }

  static void assertMirrors(Socket socket) throws IOException {
    socket.getOutputStream().write("ping".getBytes(UTF_8));
    assertThat(socket.getInputStream().readNBytes(4)).asString(UTF_8).isEqualTo("ping");
  }
}
