package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.RpcException.Code.INVALID_PARAMS;
import static dev.cubby.server.mcp.RpcException.Code.METHOD_NOT_FOUND;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.Ids;
import dev.cubby.core.project.Caller;
import dev.cubby.core.sandbox.Conversations;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.sdk.internal.LocalCalls;
import dev.cubby.server.http.Exchange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Answers the MCP requests of one HTTP exchange. */
record Methods(Toolset toolset, Conversations conversations, Caller caller, Exchange exchange) {
  private static final String SESSION_HEADER = "Mcp-Session-Id";
  private static final Duration CACHE_LIFETIME = Duration.ofMinutes(5);

  /** Where in {@code _meta} Codex, ChatGPT and VS Code name their conversation. */
  private static final List<String> CONVERSATION_KEYS =
      List.of("threadId", "openai/session", "vscode.conversationId");

  /**
   * The result of a request.
   *
   * @throws RpcException if it breaks the protocol
   */
  ObjectNode answer(Message request) {
    request.requireRequest();
    return switch (Generation.of(request, exchange)) {
      case HANDSHAKE ->
          switch (request.method()) {
            case "initialize" -> initialize(request);
            case "ping" -> object();
            case LocalCalls.HEARTBEAT -> heartbeat(request);
            case "server/discover" -> complete(cacheable(discover()));
            case "tools/list" -> listTools();
            case "tools/call" -> callTool(request);
            default -> throw noSuchMethod(request, 200); // To these clients, 404 ends the session.
          };
      case PER_REQUEST ->
          complete(
              switch (request.method()) {
                case "server/discover" -> cacheable(discover());
                case "tools/list" -> cacheable(listTools());
                case "tools/call" -> callTool(request);
                default -> throw noSuchMethod(request, 404);
              });
    };
  }

  /** The session id is neither kept nor checked. It only tells conversations apart. */
  private ObjectNode initialize(Message request) {
    exchange.response().getHeaders().put(SESSION_HEADER, Ids.randomText(24));
    return introduction()
        .put("protocolVersion", Generation.negotiate(request))
        .set("serverInfo", serverInfo());
  }

  /** The names let the adapter see that the list has changed. */
  private ObjectNode heartbeat(Message request) {
    conversations.beat(caller, request.params().path("last").asBoolean(false));
    return object()
        .set(
            "tools",
            Json.MAPPER.valueToTree(toolset.toolsFor(caller).stream().map(Tool::name).toList()));
  }

  private ObjectNode discover() {
    return introduction().set("supportedVersions", Json.MAPPER.valueToTree(Generation.REVISIONS));
  }

  private ObjectNode introduction() {
    ObjectNode result = object();
    result.putObject("capabilities").putObject("tools");
    return result.put("instructions", toolset.instructions());
  }

  private ObjectNode listTools() {
    ObjectNode result = object();
    result
        .putArray("tools")
        .addAll(toolset.toolsFor(caller).stream().map(Tool::definition).toList());
    return result;
  }

  private ObjectNode callTool(Message request) {
    try {
      Tool tool = toolset.tool(Message.text(request.params(), "name").orElse(""));
      return tool.call(inConversation(request), request.params().path("arguments"));
    } catch (CubbyException e) {
      throw new RpcException(INVALID_PARAMS, 200, e.getMessage() + " " + e.next(), Map.of());
    }
  }

  /** One session may serve many conversations, or one call, so its id is the last resort. */
  private Caller inConversation(Message request) {
    if (caller.conversation() != null) {
      return caller;
    }
    return CONVERSATION_KEYS.stream()
        .flatMap(key -> Message.text(request.meta(), key).stream())
        .findFirst()
        .or(() -> Optional.ofNullable(exchange.header(SESSION_HEADER)))
        .map(caller::inConversation)
        .orElse(caller);
  }

  private static ObjectNode complete(ObjectNode result) {
    result.putObject("_meta").set("io.modelcontextprotocol/serverInfo", serverInfo());
    return result.put("resultType", "complete");
  }

  /** Private, since what a caller sees depends on its key. */
  private static ObjectNode cacheable(ObjectNode result) {
    return result.put("ttlMs", CACHE_LIFETIME.toMillis()).put("cacheScope", "private");
  }

  private static ObjectNode serverInfo() {
    String version = Methods.class.getPackage().getImplementationVersion();
    return object()
        .put("name", "cubby")
        .put("title", "Cubby")
        .put("version", requireNonNullElse(version, "unknown"));
  }

  private static RpcException noSuchMethod(Message request, int httpStatus) {
    String message =
        "There is no method \"%s\". Cubby offers tools only: use tools/list and tools/call."
            .formatted(Texts.abbreviate(request.method(), 100));
    return new RpcException(METHOD_NOT_FOUND, httpStatus, message, Map.of());
  }

  private static ObjectNode object() {
    return Json.MAPPER.createObjectNode();
  }
}
