package dev.cubby.server.mcp;

import static dev.cubby.server.mcp.RpcException.Code.HEADER_MISMATCH;
import static dev.cubby.server.mcp.RpcException.Code.INVALID_PARAMS;
import static dev.cubby.server.mcp.RpcException.Code.UNSUPPORTED_REVISION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.server.http.Exchange;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The two families of MCP revisions. Each request shows by itself which one it belongs to. */
enum Generation {
  /** Begins with {@code initialize}. */
  HANDSHAKE,
  /** Repeats its revision and capabilities in every request, and its method in the headers. */
  PER_REQUEST;

  private static final String PER_REQUEST_REVISION = "2026-07-28";
  private static final List<String> HANDSHAKE_REVISIONS =
      List.of("2025-11-25", "2025-06-18", "2025-03-26");

  /** Newest first. */
  static final List<String> REVISIONS =
      Stream.concat(Stream.of(PER_REQUEST_REVISION), HANDSHAKE_REVISIONS.stream()).toList();

  private static final String REVISION_HEADER = "MCP-Protocol-Version";
  private static final String REVISION_KEY = "io.modelcontextprotocol/protocolVersion";
  private static final String CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities";

  /** Throws unless the request keeps the rules of the revision that it names. */
  static Generation of(Message request, Exchange exchange) {
    Optional<String> stated = Message.text(request.meta(), REVISION_KEY);
    stated.ifPresent(revision -> requireHeader(exchange, REVISION_HEADER, revision));
    String revision = exchange.header(REVISION_HEADER);
    boolean negotiates = stated.isEmpty() && request.method().equals("initialize");
    if (negotiates || revision == null || HANDSHAKE_REVISIONS.contains(revision)) {
      return HANDSHAKE;
    }
    if (!revision.equals(PER_REQUEST_REVISION)) {
      throw new RpcException(
          UNSUPPORTED_REVISION,
          400,
          "Cubby does not speak that revision of MCP. Use one of %s."
              .formatted(String.join(", ", REVISIONS)),
          Map.of("supported", REVISIONS, "requested", revision));
    }
    if (stated.isEmpty() || !request.meta().path(CAPABILITIES_KEY).isObject()) {
      throw new RpcException(
          INVALID_PARAMS,
          "In revision %s, params._meta must hold %s and %s."
              .formatted(revision, REVISION_KEY, CAPABILITIES_KEY));
    }
    requireHeader(exchange, "Mcp-Method", request.method());
    if (request.method().equals("tools/call")) {
      Message.text(request.params(), "name")
          .ifPresent(name -> requireHeader(exchange, "Mcp-Name", name));
    }
    return PER_REQUEST;
  }

  /** The revision with which to answer {@code initialize}. */
  static String negotiate(Message initialize) {
    return Message.text(initialize.params(), "protocolVersion")
        .filter(HANDSHAKE_REVISIONS::contains)
        .orElse(HANDSHAKE_REVISIONS.getFirst());
  }

  /** A proxy may have judged the request by its headers, so they must agree with the body. */
  private static void requireHeader(Exchange exchange, String name, String value) {
    String encoded = "=?base64?" + Base64.getEncoder().encodeToString(value.getBytes(UTF_8)) + "?=";
    String header = exchange.header(name);
    if (!value.equals(header) && !encoded.equals(header)) {
      throw new RpcException(
          HEADER_MISMATCH,
          "The header %s must be \"%s\", as in the body."
              .formatted(name, Texts.abbreviate(value, 100)));
    }
  }
}
