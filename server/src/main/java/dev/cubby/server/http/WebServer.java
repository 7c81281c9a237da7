package dev.cubby.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.server.wire.Failures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** Jetty, on virtual threads. */
public final class WebServer {
  private static final Duration IDLE_CONNECTION = Duration.ofMinutes(5);

  private static final int MAX_FRAME_BYTES = 1 << 20;

  private final Settings settings;
  private final Server jetty;
  private final ServerWebSocketContainer webSockets;

  public WebServer(Settings settings) {
    this.settings = settings;
    QueuedThreadPool threads = new QueuedThreadPool(32, 4);
    threads.setVirtualThreadsExecutor(Executors.newVirtualThreadPerTaskExecutor());
    jetty = new Server(threads);
    jetty.addConnector(connector(jetty, settings));
    jetty.setErrorHandler(WebServer::refuse);
    webSockets = ServerWebSocketContainer.ensure(jetty);

    webSockets.setMaxFrameSize(MAX_FRAME_BYTES);
    webSockets.setMaxTextMessageSize(MAX_FRAME_BYTES);
    webSockets.setMaxBinaryMessageSize(MAX_FRAME_BYTES);
  }

  public ServerWebSocketContainer webSockets() {
    return webSockets;
  }

  /** Begins to listen, offering each request to the fronts in turn. */
  public void start(List<Front> fronts) {
    jetty.setHandler(new Gate(settings, fronts));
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

  private static ServerConnector connector(Server jetty, Settings settings) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(32 << 10);
    http.setInputBufferSize(64 << 10);
    // A sandbox's name may hold / or %. Routes split the raw path, and none leads to a host file.
    http.setUriCompliance(
        UriCompliance.DEFAULT.with(
            "names",
            UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
            UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
            UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS));
    ServerConnector connector = new ServerConnector(jetty, 0, 1, new HttpConnectionFactory(http));
    connector.setHost(settings.get(Settings.LISTEN));
    connector.setPort(settings.get(Settings.PORT));
    connector.setAcceptQueueSize(1024);
    connector.setIdleTimeout(IDLE_CONNECTION.toMillis());
    return connector;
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
