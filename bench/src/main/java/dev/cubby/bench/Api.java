package dev.cubby.bench;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.ContentResponse;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import tools.jackson.databind.JsonNode;

/** The one HTTP client through which every engine is measured, on kept-alive connections. */
final class Api implements AutoCloseable {
  static final long TIMEOUT_SECONDS = 600;

  private final HttpClient http = new HttpClient();
  private final String url;
  private final UnaryOperator<Request> access;

  /** {@code access} gives each request its transport or its key. */
  Api(String url, UnaryOperator<Request> access) throws Exception {
    this.url = url;
    this.access = access;
    http.setIdleTimeout(TimeUnit.SECONDS.toMillis(TIMEOUT_SECONDS)); // A commit is silent for long.
    http.setMaxConnectionsPerDestination(1024);
    http.start();
  }

  Request request(String method, String path) {
    return access.apply(
        http.newRequest(url + path).method(method).timeout(TIMEOUT_SECONDS, TimeUnit.SECONDS));
  }

  Request post(String path, Map<String, ?> body) {
    return request("POST", path)
        .body(new BytesRequestContent("application/json", Json.MAPPER.writeValueAsBytes(body)));
  }

  static JsonNode json(Request request) throws Exception {
    return Json.MAPPER.readTree(send(request).getContent());
  }

  static ContentResponse send(Request request) throws Exception {
    ContentResponse response = request.send();
    if (response.getStatus() / 100 != 2) {
      throw new IOException(request.getPath() + " was refused: " + response.getContentAsString());
    }
    return response;
  }

  @Override
  public void close() throws Exception {
    http.stop();
  }
}
