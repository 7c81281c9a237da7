package dev.cubby.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.settings.Settings;
import dev.cubby.core.settings.TlsIdentity;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.server.wire.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Jetty, on virtual threads. */
public final class WebServer {
  private static final Logger LOG = LoggerFactory.getLogger(WebServer.class);
  private static final int THREADS = 32;

  private static final int MAX_FRAME_BYTES = 1 << 20;

  private final Settings settings;
  private final boolean secure;
  private final QueuedThreadPool threads = new QueuedThreadPool(THREADS, 4);
  private final Server jetty;
  private final Connectors connectors;
  private final ServerWebSocketContainer webSockets;
  private final OpenRequests requests = new OpenRequests();

  /** One request that has had its answer. */
  public record Served(String operation, int status, Duration time) {}

  public WebServer(Settings settings, @Nullable TlsIdentity tls) {
    this.settings = settings;
    this.secure = tls != null;
    threads.setVirtualThreadsExecutor(Executors.newVirtualThreadPerTaskExecutor());
    jetty = new Server(threads);
    connectors = new Connectors(jetty, settings, tls);
    jetty.addConnector(connectors.on(settings.get(Settings.PORT)));
    jetty.setErrorHandler(WebServer::refuse);
    webSockets = ServerWebSocketContainer.ensure(jetty);

    webSockets.setMaxFrameSize(MAX_FRAME_BYTES);
    webSockets.setMaxTextMessageSize(MAX_FRAME_BYTES);
    webSockets.setMaxBinaryMessageSize(MAX_FRAME_BYTES);
  }

  public ServerWebSocketContainer webSockets() {
    return webSockets;
  }

  /** Takes those of the ports that are free, and returns them. Call it before {@link #start}. */
  public List<Integer> claim(List<Integer> ports) {
    List<Integer> claimed = new ArrayList<>();
    for (int port : ports) {
      ServerConnector connector = connectors.on(port);
      try {
        connector.open();
        jetty.addConnector(connector);
        claimed.add(port);
      } catch (IOException e) {
        LOG.warn("Port {} is in use, so no preview gets it", port);
      }
    }
    threads.setMaxThreads(THREADS + claimed.size()); // Each keeps one for its selector.
    return claimed;
  }

  /**
   * Tells of each request that a front has named, once it is answered. Call it before {@link
   * #start}.
   */
  public void observe(Consumer<Served> observer) {
    jetty.setRequestLog((request, response) -> {
      if (request.getAttribute(Exchange.OPERATION) instanceof String operation) {
        observer.accept(
            new Served(
                operation,
                response.getStatus(),
                Duration.ofNanos(System.nanoTime() - request.getBeginNanoTime())));
      }
    });
  }

  /** Begins to listen. What {@code previews} leaves is offered to the fronts in turn. */
  public void start(Handler previews, List<Front> fronts) {
    Gate gate = new Gate(settings, fronts);
    jetty.setHandler(requests);
    requests.setHandler(
        secure
            ? new Handler.Sequence(new PlainGuard(), previews, gate)
            : new Handler.Sequence(previews, gate));
    try {
      jetty.start();
    } catch (Exception e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Cannot listen on %s port %d: %s."
              .formatted(
                  settings.get(Settings.LISTEN),
                  settings.get(Settings.PORT),
                  requireNonNullElse(e.getCause(), e).getMessage()),
          "Choose another --listen address, or a free --port from 1024 up.",
          e);
    }
  }

  /** Returns once every request has had its answer, or the patience is used up. */
  public void finish(Duration patience) {
    requests.awaitNone(patience);
  }

  /** Jetty's own refusals, such as of a malformed URL, take the same form as ours. */
  private static boolean refuse(Request request, Response response, Callback callback) {
    Problem problem =
        response.getStatus() == 500
                && request.getAttribute(ErrorHandler.ERROR_EXCEPTION) instanceof Throwable failure
            ? Failures.describe(failure)
            : new Problem(
                ErrorCode.INVALID,
                "The HTTP request was refused: %s."
                    .formatted(request.getAttribute(ErrorHandler.ERROR_MESSAGE)),
                "Correct its URL and headers; together they may take 32 KiB.");
    Exchange.send(response, response.getStatus(), problem, callback);
    return true;
  }
}
