package dev.cubby.cli.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.cli.sync.Pull;
import dev.cubby.cli.sync.Sync;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import dev.cubby.sdk.internal.LocalCalls;
import dev.cubby.server.wire.Arguments;
import dev.cubby.server.wire.Shape;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Answers one request of the client: through the server, or here. */
final class Requests {
  private static final int METHOD_NOT_FOUND = -32601;
  private static final int INTERNAL_ERROR = -32603;

  private final Link link;
  private final LocalAccess access;
  private final Wire wire;
  private final Heartbeat heartbeat;
  private final Set<String> readOnly = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String negotiated;

  Requests(Link link, LocalAccess access, Wire wire, Heartbeat heartbeat) {
    this.link = link;
    this.access = access;
    this.wire = wire;
    this.heartbeat = heartbeat;
  }

  JsonNode answer(JsonNode request) {
    String method = request.path("method").asString("");
    try {
      return switch (method) {
        case "initialize" -> initialize(request);
        case "ping" -> Wire.reply(request, Json.MAPPER.createObjectNode());
        case "server/discover" -> announcingChanges(forward(request, Link.Tries.ONCE));
        case "tools/list" -> listTools(request);
        case "tools/call" -> callTool(request);
        default -> forward(request, Link.Tries.UNTIL_SENT);
      };
    } catch (CubbyException e) {
      // A client that is refused discovery falls back to initialize.
      return Wire.error(
          request.get("id"),
          method.equals("server/discover") ? METHOD_NOT_FOUND : INTERNAL_ERROR,
          e.getMessage() + " " + e.next());
    }
  }

  private JsonNode initialize(JsonNode request) {
    JsonNode reply;
    try {
      reply = forward(request, Link.Tries.ONCE);
    } catch (CubbyException e) {
      System.err.println("cubby: " + e.getMessage() + " " + e.next());
      reply = Wire.reply(request, Offline.introduction(request));
    }
    negotiated = reply.at("/result/protocolVersion").asString(null);
    heartbeat.announceToAll();
    return announcingChanges(reply);
  }

  private static JsonNode announcingChanges(JsonNode reply) {
    if (reply.has("result")) {
      reply.withObject("/result/capabilities/tools").put("listChanged", true);
    }
    return reply;
  }

  private JsonNode listTools(JsonNode request) {
    JsonNode reply;
    try {
      reply = forward(request, Link.Tries.ONCE);
    } catch (CubbyException _) {
      reply = own(request, Offline.tools());
    }
    List<JsonNode> tools = reply.at("/result/tools").valueStream().toList();
    tools.stream()
        .filter(tool -> tool.at("/annotations/readOnlyHint").asBoolean(false))
        .map(Requests::nameOf)
        .forEach(readOnly::add);
    heartbeat.listed(tools.stream().map(Requests::nameOf).toList());
    if (reply.at("/result/tools") instanceof ArrayNode offered) {
      offered.removeIf(tool -> access.withholds(nameOf(tool)));
    }
    return reply;
  }

  private JsonNode callTool(JsonNode request) {
    String name = nameOf(request.path("params"));
    try {
      return switch (name) {
        case LocalCalls.SYNC -> {
          LocalCalls.Sync sync = arguments(request, LocalCalls.Sync.class);
          access.require(name, sync.localPath());
          yield result(request, Sync.run(link.patient(), sync));
        }
        case LocalCalls.PULL -> {
          LocalCalls.Pull pull = arguments(request, LocalCalls.Pull.class);
          access.require(name, pull.localPath());
          yield result(request, Pull.run(link.patient(), pull));
        }
        case Offline.TOOL -> {
          heartbeat.beat();
          yield result(request, new Offline.Connected());
        }
        default ->
            forward(
                request,
                readOnly.contains(name) ? Link.Tries.UNTIL_ANSWERED : Link.Tries.UNTIL_SENT);
      };
    } catch (CubbyException e) {
      return result(request, link.explain(e, heartbeat::beat));
    }
  }

  private JsonNode forward(JsonNode request, Link.Tries tries) {
    Map<String, String> headers = new HashMap<>();
    BiConsumer<String, @Nullable String> add =
        (name, value) -> {
          if (value != null && !value.isEmpty()) {
            headers.put(
                name,
                value.matches("[!-~]{1,200}")
                    ? value
                    : "=?base64?"
                        + Base64.getEncoder().encodeToString(value.getBytes(UTF_8))
                        + "?=");
          }
        };
    add.accept("MCP-Protocol-Version", revision(request).orElse(negotiated));
    add.accept("Mcp-Method", request.path("method").asString(""));
    add.accept("Mcp-Name", nameOf(request.path("params")));
    JsonNode reply = link.send(request, headers, tries, wire::write);
    // A request that the server could not read is refused without its id.
    return reply instanceof ObjectNode one && request.has("id")
        ? one.set("id", request.get("id"))
        : reply;
  }

  private static <T extends Record> T arguments(JsonNode request, Class<T> type) {
    return Arguments.read(Shape.of(type), request.at("/params/arguments")).as(type);
  }

  private static JsonNode result(JsonNode request, Record value) {
    JsonNode fields = Json.MAPPER.valueToTree(value);
    ObjectNode result = Json.MAPPER.createObjectNode();
    result.putArray("content").addObject().put("type", "text").put("text", fields.toString());
    return own(
        request, result.set("structuredContent", fields).put("isError", value instanceof Problem));
  }

  private static JsonNode own(JsonNode request, ObjectNode result) {
    return Wire.reply(
        request, revision(request).isPresent() ? result.put("resultType", "complete") : result);
  }

  /** From 2026-07-28 on, each request states it. */
  private static Optional<String> revision(JsonNode request) {
    return request
        .at("/params/_meta")
        .path("io.modelcontextprotocol/protocolVersion")
        .stringValueOpt();
  }

  private static String nameOf(JsonNode named) {
    return named.path("name").stringValueOpt().orElse("");
  }
}
