package dev.cubby.cli.adapter;

import dev.cubby.cli.local.OnExit;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads a client's messages, and answers its requests side by side. */
public final class Adapter {
  private static final int PARSE_ERROR = -32700;
  private static final int INVALID_REQUEST = -32600;
  private static final int INTERNAL_ERROR = -32603;
  private static final int MAX_AT_ONCE = 128;

  private final Wire wire;
  private final Heartbeat heartbeat;
  private final Requests requests;
  private final Semaphore room = new Semaphore(MAX_AT_ONCE);

  /** The ids of those whose answer the client still wants. The work of the others goes on. */
  private final Set<JsonNode> awaited = ConcurrentHashMap.newKeySet();

  public Adapter(Link link, LocalAccess access, InputStream in, OutputStream out) {
    wire = new Wire(in, out);
    heartbeat = new Heartbeat(link, wire);
    requests = new Requests(link, access, wire, heartbeat);
  }

  /** Returns once the input has ended and every request has been answered. */
  public void serve() throws IOException {
    heartbeat.start();
    try (OnExit _ = new OnExit(heartbeat::end);
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (byte[] line = wire.readLine(); line != null; line = wire.readLine()) {
        if (line.length > Wire.MAX_LINE_BYTES) {
          refuse(
              null,
              INVALID_REQUEST,
              "A message is at most 16 MiB. Send a large file with sandbox_sync.");
          continue;
        }
        try {
          take(Json.MAPPER.readTree(line), threads);
        } catch (JacksonException _) {
          refuse(null, PARSE_ERROR, "That line is not JSON. Send one message on each line.");
        }
      }
    }
  }

  private void take(JsonNode message, Executor threads) {
    String method = message.path("method").stringValueOpt().orElse("");
    if (method.equals("notifications/cancelled")) {
      awaited.remove(message.at("/params/requestId"));
      heartbeat.unsubscribe(message.at("/params/requestId"));
    } else if (!message.isArray() && (method.isEmpty() || !message.has("id"))) {
      // The server has no use for other notifications, and asks the client nothing.
    } else if (method.equals("subscriptions/listen")) {
      heartbeat.subscribe(message);
    } else if (room.tryAcquire()) {
      awaited.add(message.path("id"));
      threads.execute(() -> answer(message));
    } else {
      refuse(
          message.get("id"),
          INTERNAL_ERROR,
          "%d calls are in progress. Wait for one to end.".formatted(MAX_AT_ONCE));
    }
  }

  private void answer(JsonNode request) {
    JsonNode reply;
    try {
      reply = requests.answer(request);
    } catch (RuntimeException e) {
      reply = Wire.error(request.get("id"), INTERNAL_ERROR, "The adapter failed: " + e);
    } finally {
      room.release();
    }
    if (awaited.remove(request.path("id")) || request.isArray()) {
      wire.write(reply.toString());
    }
  }

  private void refuse(@Nullable JsonNode id, int code, String message) {
    wire.write(Wire.error(id, code, message).toString());
  }
}
