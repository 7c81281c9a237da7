package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * The run from which the launcher makes the JVM's ahead-of-time cache. It goes through what client
 * commands share: parsing, HTTP, JSON, tables and a failure. Its server is its own.
 */
final class Training {
  private static final String SANDBOX =
      """
      {"id": "sbx_training", "status": "ready", "lastUsedAt": "2000-01-01T00:00:00Z"}\
      """;

  private Training() {}

  static void main() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.createContext("/", Training::answer);
    server.start();
    String url = "--url=http://127.0.0.1:" + server.getAddress().getPort();
    for (String[] args :
        List.of(
            new String[] {"ls", url},
            new String[] {"start", url, "--json"},
            new String[] {"exec", url, "training", "true"},
            new String[] {"--help"})) {
      Cubby.run(args);
    }
    server.stop(0);
  }

  private static void answer(HttpExchange exchange) throws IOException {
    String json =
        exchange.getRequestMethod().equals("GET")
            ? "{\"sandboxes\": [%s]}".formatted(SANDBOX)
            : SANDBOX;
    try (exchange) {
      exchange.sendResponseHeaders(200, json.length());
      exchange.getResponseBody().write(json.getBytes(UTF_8));
    }
  }
}
