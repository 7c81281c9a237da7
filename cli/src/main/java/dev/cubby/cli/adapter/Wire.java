package dev.cubby.cli.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.internal.Json;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** MCP's stdio transport: one JSON message on each line. */
final class Wire {
  static final int MAX_LINE_BYTES = 16 << 20;

  private final InputStream in;
  private final OutputStream out;

  Wire(InputStream in, OutputStream out) {
    this.in = new BufferedInputStream(in);
    this.out = out;
  }

  /** Null at the end. A line over the limit is cut one byte beyond it. */
  byte @Nullable [] readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    int next = in.read();
    for (; next >= 0 && next != '\n'; next = in.read()) {
      if (line.size() <= MAX_LINE_BYTES) {
        line.write(next);
      }
    }
    return next < 0 && line.size() == 0 ? null : line.toByteArray();
  }

  synchronized void write(String message) {
    try {
      out.write((message + "\n").getBytes(UTF_8));
      out.flush();
    } catch (IOException _) {
      // The client has left, and the input's end follows.
    }
  }

  static ObjectNode envelope() {
    return Json.MAPPER.createObjectNode().put("jsonrpc", "2.0");
  }

  static ObjectNode reply(JsonNode request, JsonNode result) {
    return envelope().set("id", request.get("id")).set("result", result);
  }

  static ObjectNode error(@Nullable JsonNode id, int code, String message) {
    ObjectNode reply = envelope().set("id", id);
    reply.putObject("error").put("code", code).put("message", message);
    return reply;
  }
}
