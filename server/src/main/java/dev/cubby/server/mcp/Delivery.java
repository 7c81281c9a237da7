package dev.cubby.server.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.server.http.Exchange;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends a quick reply as JSON. A slow one becomes an event stream, whose beats show clients and
 * proxies that the call is alive.
 */
final class Delivery {
  private static final Duration BEAT = Duration.ofSeconds(2);
  private static final String EVENTS = "text/event-stream";

  private Delivery() {}

  record Reply(int httpStatus, JsonNode json) {}

  static void send(Exchange exchange, Optional<JsonNode> progressToken, Callable<Reply> work)
      throws IOException {
    // Closing waits for the work, so a call whose client has gone runs on, and counts as in
    // progress.
    try (ExecutorService thread = Executors.newVirtualThreadPerTaskExecutor()) {
      Future<Reply> reply = thread.submit(work);
      Optional<Reply> ready = poll(reply);
      while (ready.isEmpty() && !acceptsEvents(exchange)) {
        ready = poll(reply);
      }
      if (ready.isPresent()) {
        exchange.send(ready.get().httpStatus(), ready.get().json());
      } else {
        stream(exchange, progressToken, reply);
      }
    }
  }

  private static void stream(
      Exchange exchange, Optional<JsonNode> progressToken, Future<Reply> reply) throws IOException {
    exchange.stream(
        EVENTS,
        out -> {
          Optional<Reply> ready = Optional.empty();
          for (long seconds = BEAT.toSeconds(); ready.isEmpty(); seconds += BEAT.toSeconds()) {
            out.write(
                progressToken.isPresent()
                    ? event(progress(progressToken.get(), seconds))
                    : ": waiting\n\n".getBytes(UTF_8));
            ready = poll(reply);
          }
          out.write(event(ready.get().json()));
        });
  }

  private static Optional<Reply> poll(Future<Reply> reply) throws InterruptedIOException {
    try {
      return Optional.of(reply.get(BEAT.toMillis(), TimeUnit.MILLISECONDS));
    } catch (TimeoutException _) {
      return Optional.empty();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static boolean acceptsEvents(Exchange exchange) {
    return requireNonNullElse(exchange.header("Accept"), "")
        .toLowerCase(Locale.ROOT)
        .contains(EVENTS);
  }

  private static ObjectNode progress(JsonNode token, long seconds) {
    ObjectNode notification = Message.envelope().put("method", "notifications/progress");
    notification
        .putObject("params")
        .set("progressToken", token)
        .put("progress", seconds)
        .put("message", "Still working after %d s.".formatted(seconds));
    return notification;
  }

  private static byte[] event(JsonNode message) {
    return ("event: message\ndata: " + message + "\n\n").getBytes(UTF_8);
  }
}
