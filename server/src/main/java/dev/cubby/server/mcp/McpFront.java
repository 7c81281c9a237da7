package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.RpcException.Code.INVALID_REQUEST;
import static dev.cubby.server.mcp.RpcException.Code.PARSE_ERROR;

import dev.cubby.core.Core;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.internal.Json;
import dev.cubby.sdk.internal.LocalCalls;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.Front;
import dev.cubby.server.mcp.Delivery.Reply;
import dev.cubby.server.oauth.Bearers;
import dev.cubby.server.wire.Arguments;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Serves each toolset at its URL, over Streamable HTTP. */
public final class McpFront implements Front {
  private static final int MAX_BATCH = 16;

  private final Core core;
  private final List<Toolset> toolsets;
  private final Toolset forAdapter;

  public McpFront(Core core) {
    this(core, List.of(CodingToolset.of(core, false), ShellToolset.of(core), JobsToolset.of(core)));
  }

  McpFront(Core core, List<Toolset> toolsets) {
    this.core = core;
    this.toolsets = toolsets;
    this.forAdapter = CodingToolset.of(core, true);
  }

  @Override
  public boolean handle(Exchange exchange) throws IOException {
    String path = exchange.request().getHttpURI().getPath().replaceFirst("/$", "");
    for (Toolset toolset : toolsets) {
      if (toolset.path().equals(path)) {
        exchange.name(path);
        boolean adapted =
            path.equals(forAdapter.path()) && exchange.header(LocalCalls.ADAPTER_HEADER) != null;
        serve(
            exchange,
            new Methods(
                adapted ? forAdapter : toolset,
                core.conversations(),
                Bearers.authenticate(core, exchange, path),
                exchange));
        return true;
      }
    }
    return false;
  }

  private void serve(Exchange exchange, Methods methods) throws IOException {
    try {
      JsonNode body = read(exchange);
      if (body.isArray()) {
        serveBatch(exchange, methods, body);
      } else {
        serveOne(exchange, methods, new Message(body));
      }
    } catch (RpcException e) {
      exchange.send(e.httpStatus(), Message.envelope().set("error", e.error()));
    }
  }

  private JsonNode read(Exchange exchange) throws IOException {
    if (!exchange.request().getMethod().equals("POST")) {
      exchange.response().getHeaders().put("Allow", "POST");
      throw new RpcException(
          INVALID_REQUEST,
          405,
          "There is no stream to open and no session to end. POST each message (Streamable HTTP).",
          Map.of());
    }
    try {
      return Arguments.tree(exchange.body(core.settings()));
    } catch (JacksonException e) {
      throw new RpcException(
          PARSE_ERROR, "The request is not JSON: " + Texts.abbreviate(e.getOriginalMessage(), 200));
    }
  }

  private static void serveOne(Exchange exchange, Methods methods, Message message)
      throws IOException {
    if (message.needsReply()) {
      Delivery.send(exchange, message.progressToken(), () -> reply(methods, message));
    } else {
      acknowledge(exchange);
    }
  }

  /** Revision 2025-03-26 lets a client send a list of messages. */
  private static void serveBatch(Exchange exchange, Methods methods, JsonNode batch)
      throws IOException {
    if (batch.isEmpty() || batch.size() > MAX_BATCH) {
      throw new RpcException(
          INVALID_REQUEST, "Send 1 to %d messages at a time.".formatted(MAX_BATCH));
    }
    List<Message> requests =
        batch.valueStream().map(Message::new).filter(Message::needsReply).toList();
    if (requests.isEmpty()) {
      acknowledge(exchange);
      return;
    }
    Delivery.send(
        exchange,
        Optional.empty(),
        () -> {
          List<JsonNode> replies =
              requests.stream().map(request -> reply(methods, request).json()).toList();
          return new Reply(200, Json.MAPPER.createArrayNode().addAll(replies));
        });
  }

  private static Reply reply(Methods methods, Message request) {
    try {
      return new Reply(200, request.reply(methods.answer(request)));
    } catch (RpcException e) {
      return new Reply(e.httpStatus(), request.refuse(e));
    }
  }

  private static void acknowledge(Exchange exchange) {
    exchange.response().setStatus(202);
    exchange.callback().succeeded();
  }
}
