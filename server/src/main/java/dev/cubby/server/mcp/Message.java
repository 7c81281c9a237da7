package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.RpcException.Code.INVALID_REQUEST;

import dev.cubby.sdk.internal.Json;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One JSON-RPC message from a client. Only the fields that Cubby needs are ever looked at. */
record Message(JsonNode json) {
  static ObjectNode envelope() {
    return Json.MAPPER.createObjectNode().put("jsonrpc", "2.0");
  }

  /** A field that is text and not blank. */
  static Optional<String> text(JsonNode object, String field) {
    return object.path(field).stringValueOpt().filter(text -> !text.isBlank());
  }

  String method() {
    return text(json, "method").orElse("");
  }

  JsonNode params() {
    return json.path("params");
  }

  JsonNode meta() {
    return params().path("_meta");
  }

  Optional<JsonNode> progressToken() {
    return meta().optional("progressToken").filter(Message::isIdentifier);
  }

  /** Notifications and responses get none. Nor does any change a thing: not even a cancel. */
  boolean needsReply() {
    boolean notification = json.has("method") && !json.has("id");
    return !notification && !json.has("result") && !json.has("error");
  }

  void requireRequest() {
    if (!text(json, "jsonrpc").equals(Optional.of("2.0"))
        || method().isEmpty()
        || !isIdentifier(json.path("id"))) {
      throw new RpcException(
          INVALID_REQUEST,
          "This is no JSON-RPC request. Send an object with \"jsonrpc\": \"2.0\", a method, and an"
              + " id that is text or a whole number.");
    }
  }

  ObjectNode reply(ObjectNode result) {
    return replyEnvelope().set("result", result);
  }

  ObjectNode refuse(RpcException reason) {
    return replyEnvelope().set("error", reason.error());
  }

  private ObjectNode replyEnvelope() {
    JsonNode id = json.path("id");
    return isIdentifier(id) ? envelope().set("id", id) : envelope();
  }

  private static boolean isIdentifier(JsonNode value) {
    return value.isString() || value.isIntegralNumber();
  }
}
