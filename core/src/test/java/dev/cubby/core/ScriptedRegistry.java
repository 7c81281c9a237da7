package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.cubby.core.oci.Digests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** A registry on loopback that can stall, lie and redirect, as no real one will on demand. */
final class ScriptedRegistry implements AutoCloseable {
  record Request(String path, @Nullable String authorization) {}

  /** Each path's answer; any other gets 404. */
  final Map<String, HttpHandler> answers = new ConcurrentHashMap<>();

  final List<Request> requests = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  ScriptedRegistry() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  String host() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  String url() {
    return "http://" + host();
  }

  /** Serves an image of one layer under the tag {@code latest}, and returns that layer's path. */
  String publish(String repository, String layer) {
    String config =
        """
        {"config": {"User": "app"}, "rootfs": {"diff_ids": ["%s"]}}\
        """
            .formatted(Digests.of(layer.getBytes(UTF_8)));
    answers.put(
        "/v2/%s/manifests/latest".formatted(repository),
        text(
            """
            {"schemaVersion": 2, "config": %s, "layers": [%s]}\
            """
                .formatted(blob(repository, config), blob(repository, layer))));
    return path(repository, layer);
  }

  static HttpHandler text(String body) {
    return exchange -> {
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    };
  }

  static HttpHandler status(int status, String header, String value) {
    return exchange -> {
      exchange.getResponseHeaders().add(header, value);
      exchange.sendResponseHeaders(status, -1);
    };
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }

  private String blob(String repository, String content) {
    answers.put(path(repository, content), text(content));
    return "{\"digest\": \"%s\", \"size\": %d}"
        .formatted(Digests.of(content.getBytes(UTF_8)), content.length());
  }

  private static String path(String repository, String content) {
    return "/v2/%s/blobs/%s".formatted(repository, Digests.of(content.getBytes(UTF_8)));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      requests.add(new Request(path, exchange.getRequestHeaders().getFirst("Authorization")));
      answers.getOrDefault(path, status(404, "Content-Type", "text/plain")).handle(exchange);
    }
  }
}
