package dev.cubby.cli.adapter;

import dev.cubby.sdk.internal.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the adapter says while it has no server. A client whose start fails hides the reason from
 * its agent and does not try again, so it starts, with one tool that gives the reason.
 */
final class Offline {
  static final String TOOL = "cubby_connect";

  private static final List<String> REVISIONS = List.of("2025-11-25", "2025-06-18", "2025-03-26");

  private Offline() {}

  /** The result of that tool, once there is a server. */
  record Connected(String status, String next) {
    Connected() {
      this(
          "connected",
          "The tools are now listed. If you do not see them, ask the person to reconnect this MCP"
              + " server.");
    }
  }

  static ObjectNode introduction(JsonNode request) {
    String asked = request.at("/params/protocolVersion").asString("");
    ObjectNode result =
        Json.MAPPER
            .createObjectNode()
            .put("protocolVersion", REVISIONS.contains(asked) ? asked : REVISIONS.getFirst())
            .put(
                "instructions",
                "Cubby gives you sandboxes: isolated Linux computers. If %s is its only tool, call that first. Never ask for a key in chat."
                    .formatted(TOOL));
    result.putObject("serverInfo").put("name", "cubby").put("version", "offline");
    return result;
  }

  static ObjectNode tools() {
    ObjectNode result = Json.MAPPER.createObjectNode();
    ObjectNode tool =
        result
            .putArray("tools")
            .addObject()
            .put("name", TOOL)
            .put(
                "description",
                "Connect to Cubby, whose sandbox tools then appear. If that fails, it says why and"
                    + " what to do.");
    tool.putObject("inputSchema").put("type", "object").putObject("properties");
    tool.putObject("annotations")
        .put("readOnlyHint", false)
        .put("destructiveHint", false)
        .put("idempotentHint", true)
        .put("openWorldHint", false);
    return result.put("ttlMs", 0).put("cacheScope", "private");
  }
}
