package dev.cubby.cli.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.oauth2.sdk.AuthorizationResponse;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Waits for the browser's return: on a loopback port, or as an address that is pasted in. */
final class Callback implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final HttpServer server;
  private final CompletableFuture<AuthorizationResponse> answer = new CompletableFuture<>();

  public Callback() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.start();
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:%d/callback".formatted(server.getAddress().getPort()));
  }

  void listen(Authorizer.Begun begun) {
    server.createContext("/callback", exchange -> receive(begun, exchange));
  }

  void acceptPasted(Authorizer.Begun begun, Runnable complain) {
    Thread.ofPlatform()
        .daemon()
        .start(() ->
            new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .filter(line -> !line.isBlank())
                .forEach(line ->
                    Authorizer.answer(begun, line).ifPresentOrElse(answer::complete, complain)));
  }

  public AuthorizationResponse await() {
    try {
      return answer.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      throw new CubbyException(
          ErrorCode.UNAUTHENTICATED,
          "Nobody approved the sign-in within %d minutes.".formatted(PATIENCE.toMinutes()),
          "To try again, run: cubby login",
          e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void receive(Authorizer.Begun begun, HttpExchange exchange) throws IOException {
    Optional<AuthorizationResponse> received =
        Authorizer.answer(begun, uri().resolve(exchange.getRequestURI()).toString());
    byte[] page =
        received
            .map(_ -> "You can close this page, and go back to your terminal.")
            .orElse("This is not the sign-in that cubby login is waiting for.")
            .getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(received.isPresent() ? 200 : 400, page.length);
      exchange.getResponseBody().write(page);
    }
    received.ifPresent(answer::complete);
  }
}
