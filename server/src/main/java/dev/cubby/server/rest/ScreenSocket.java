package dev.cubby.server.rest;

import dev.cubby.core.http.Duplex;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.wire.Failures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/**
 * A screen's bytes in binary frames. A page cannot read a refused upgrade, so a refusal comes as a
 * text frame with a {@link Problem}. Public only because Jetty calls it by reflection.
 */
public final class ScreenSocket implements Session.Listener.AutoDemanding {
  /** A screen at rest sends nothing, and proxies drop a silent connection. */
  private static final Duration PING = Duration.ofSeconds(20);

  private final Supplier<Duplex> opener;
  private final CompletableFuture<Optional<Duplex>> screen = new CompletableFuture<>();
  private final CompletableFuture<Boolean> over = new CompletableFuture<>();

  private ScreenSocket(Supplier<Duplex> opener) {
    this.opener = opener;
  }

  static void upgrade(
      ServerWebSocketContainer webSockets, Exchange exchange, Supplier<Duplex> opener) {
    boolean upgraded =
        webSockets.upgrade(
            (_, agreed, _) -> {
              agreed.setExtensions(List.of()); // The pictures are compressed already.
              return new ScreenSocket(opener);
            },
            exchange.request(),
            exchange.response(),
            exchange.callback());
    if (!upgraded) {
      throw CubbyException.invalid(
          "This route is a WebSocket.",
          "Connect with a VNC client such as noVNC, and let any proxy pass the Upgrade header.");
    }
  }

  @Override
  public void onWebSocketOpen(Session session) {
    session.setIdleTimeout(PING.multipliedBy(3));
    Thread.startVirtualThread(() -> relay(session));
    Thread.startVirtualThread(() -> {
      while (!over.copy().completeOnTimeout(false, PING.toMillis(), TimeUnit.MILLISECONDS).join()) {
        session.sendPing(ByteBuffer.allocate(0), Callback.NOOP);
      }
    });
  }

  @Override
  public void onWebSocketBinary(ByteBuffer frame, Callback read) {
    screen
        .join()
        .ifPresent(link -> {
          try {
            link.write(frame);
          } catch (IOException _) {
            link.cut();
          }
        });
    read.succeed();
  }

  @Override
  public void onWebSocketClose(int status, String reason, Callback closed) {
    closed.succeed();
    hangUp();
  }

  @Override
  public void onWebSocketError(Throwable cause) {
    hangUp();
  }

  private void relay(Session session) {
    try (Duplex link = opener.get()) {
      screen.complete(Optional.of(link));
      for (ByteBuffer piece; !over.isDone() && (piece = link.read()) != null; ) {
        ByteBuffer frame = piece;
        Callback.Completable.with(sent -> session.sendBinary(frame, sent)).join();
      }
    } catch (IOException | CompletionException _) {
      // One end has gone, and the other is closed below.
    } catch (RuntimeException e) {
      session.sendText(Json.MAPPER.writeValueAsString(Failures.describe(e)), Callback.NOOP);
    } finally {
      screen.complete(Optional.empty());
      over.complete(true);
      session.close(StatusCode.NORMAL, "", Callback.NOOP);
    }
  }

  private void hangUp() {
    over.complete(true);
    screen.getNow(Optional.empty()).ifPresent(Duplex::cut);
  }
}
