package dev.cubby.core.interpreter;

import dev.cubby.core.call.Budget;
import dev.cubby.core.call.Relay;
import dev.cubby.core.text.Mask;
import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.OutputStreamName;
import dev.cubby.sdk.internal.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** One request to a context's host, and the events that come back. The host may lie or stall. */
final class HostLine implements AutoCloseable {
  private static final int MAX_LINE_BYTES = 8 << 20;
  private static final int UNCHARGED_BYTES = 256 << 10;
  private static final Duration ANSWER_WAIT = Duration.ofSeconds(20);

  private final SocketChannel channel;
  private final InputStream input;
  private final Budget memory;
  private final Mask mask;
  private final Relay<JsonNode> events;
  private @Nullable Map<String, Object> unsent;

  HostLine(SocketChannel channel, Map<String, Object> request, Budget memory, Mask mask) {
    this.channel = channel;
    this.input = new BufferedInputStream(Channels.newInputStream(channel), 64 << 10);
    this.memory = memory;
    this.mask = mask;
    this.unsent = request;
    this.events = new Relay<>(this::exchange);
  }

  /** Waits for the host's first word: whether it has the cell that the request named. */
  boolean knowsCell() {
    return events
        .next(ANSWER_WAIT)
        .orElseThrow(() ->
            new CubbyException(
                ErrorCode.UNAVAILABLE,
                "The context does not answer.",
                "Retry; or stop its command, which loses its variables."))
        .path("type")
        .asString("")
        .equals("known");
  }

  /** Empty if nothing came in time. Not to be called after the {@link CellEvent.End}. */
  Optional<CellEvent> next(Duration patience) {
    return events
        .next(patience)
        .map(event ->
            switch (event.path("type").asString("")) {
              case "output" ->
                  new CellEvent.Output(
                      text(event, "stream").equals("stderr")
                          ? OutputStreamName.STDERR
                          : OutputStreamName.STDOUT,
                      text(event, "text"));
              case "display" ->
                  new CellEvent.Display(
                      event.path("main").asBoolean(false),
                      event
                          .path("formats")
                          .propertyStream()
                          .collect(
                              Collectors.toMap(
                                  Map.Entry::getKey, format -> masked(format.getValue()))));
              case "error" ->
                  new CellEvent.Failure(
                      new Cell.Failure(
                          text(event, "name"), text(event, "message"), text(event, "traceback")));
              case "notice" -> new CellEvent.Notice(text(event, "text"));
              case "end" ->
                  new CellEvent.End(
                      event.path("count").isInt() ? event.path("count").intValue() : null);
              default -> throw broken(null);
            });
  }

  @Override
  public void close() {
    events.close();
    IOUtils.closeQuietly(channel);
  }

  /** The request is sent here too, since writing can stall as reading can. */
  private JsonNode exchange() {
    try (Budget.Share held = memory.share()) {
      if (unsent != null) {
        OutputStream out = Channels.newOutputStream(channel);
        out.write(Json.MAPPER.writeValueAsBytes(unsent));
        out.write('\n');
        unsent = null;
      }
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (int next; (next = input.read()) != '\n'; line.write(next)) {
        if (next < 0 || line.size() == MAX_LINE_BYTES) {
          throw broken(null);
        }
        if (line.size() > 0 && line.size() % UNCHARGED_BYTES == 0) {
          held.take(UNCHARGED_BYTES);
        }
      }
      return Json.MAPPER.readTree(line.toByteArray());
    } catch (IOException | JacksonException e) {
      throw broken(e);
    }
  }

  private String text(JsonNode event, String field) {
    return mask.apply(event.path(field).asString(""));
  }

  private JsonNode masked(JsonNode value) {
    if (mask.longest() == 0) {
      return value;
    }
    return switch (value) {
      case StringNode text -> StringNode.valueOf(mask.apply(text.stringValue()));
      case ArrayNode items ->
          items.arrayNode().addAll(items.valueStream().map(this::masked).toList());
      case ObjectNode fields -> {
        ObjectNode copy = fields.objectNode();
        fields.forEachEntry((name, each) -> copy.set(mask.apply(name), masked(each)));
        yield copy;
      }
      default -> value;
    };
  }

  private static CubbyException broken(@Nullable Exception cause) {
    return new CubbyException(
        ErrorCode.CONFLICT,
        "The context ended while the cell ran, and its variables are gone.",
        "Run the cell again, after those that it needs.",
        cause);
  }
}
