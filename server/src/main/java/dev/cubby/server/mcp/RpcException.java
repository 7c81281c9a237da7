package dev.cubby.server.mcp;

import dev.cubby.sdk.internal.Json;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** A message that breaks the protocol. A tool that fails is not one: that is a result. */
final class RpcException extends RuntimeException {
  enum Code {
    PARSE_ERROR(-32700),
    INVALID_REQUEST(-32600),
    METHOD_NOT_FOUND(-32601),
    INVALID_PARAMS(-32602),
    HEADER_MISMATCH(-32020),
    UNSUPPORTED_REVISION(-32022);

    private final int number;

    Code(int number) {
      this.number = number;
    }
  }

  private final Code code;
  private final int httpStatus;
  private final Map<String, ?> data;

  RpcException(Code code, String message) {
    this(code, 400, message, Map.of());
  }

  RpcException(Code code, int httpStatus, String message, Map<String, ?> data) {
    super(message);
    this.code = code;
    this.httpStatus = httpStatus;
    this.data = data;
  }

  int httpStatus() {
    return httpStatus;
  }

  ObjectNode error() {
    ObjectNode error =
        Json.MAPPER.createObjectNode().put("code", code.number).put("message", getMessage());
    return data.isEmpty() ? error : error.set("data", Json.MAPPER.valueToTree(data));
  }
}
