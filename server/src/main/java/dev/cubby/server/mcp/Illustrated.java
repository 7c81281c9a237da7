package dev.cubby.server.mcp;

import dev.cubby.core.artifact.Picture;
import dev.cubby.sdk.internal.Json;
import java.util.List;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A result with pictures. It has no {@code structuredContent}, for which some clients drop the
 * pictures; and so its tool has no output schema, for which others insist on that.
 */
record Illustrated(Record value, List<Picture> pictures) {
  /** Clients refuse a reply of 1 MB. The rest is for what surrounds a result. */
  private static final int MAX_BYTES = 990_000;

  /** How many bytes of pictures fit beside a value, which is escaped twice on its way. */
  static int roomBeside(Record value) {
    int text = Json.MAPPER.writeValueAsBytes(Json.MAPPER.writeValueAsString(value)).length;
    return (MAX_BYTES - text) / 4 * 3;
  }

  /** The result of {@code tools/call}. */
  ObjectNode toResult() {
    ObjectNode result = Json.MAPPER.createObjectNode();
    ArrayNode content = result.putArray("content");
    content.addObject().put("type", "text").put("text", Json.MAPPER.writeValueAsString(value));
    pictures.forEach(picture ->
        content
            .addObject()
            .put("type", "image")
            .put("mimeType", picture.type())
            .put("data", picture.base64()));
    return result.put("isError", false);
  }
}
