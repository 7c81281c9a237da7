package dev.cubby.server.oauth;

import dev.cubby.core.Core;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.server.http.Exchange;
import org.eclipse.jetty.http.HttpHeader;

/** Checks the key or token of a request. */
public final class Bearers {
  private Bearers() {}

  /** A refusal tells the client where to sign in (RFC 9728). {@code resource} is a path. */
  public static Caller authenticate(Core core, Exchange exchange, String resource) {
    try {
      return core.keys()
          .authenticate(exchange.bearer(), resource)
          .inConversation(exchange.header(Exchange.CONVERSATION_HEADER));
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.UNAUTHENTICATED) {
        String metadata =
            core.oauth().resources().origin(exchange.header("Host"))
                + Discovery.RESOURCE
                + resource;
        exchange
            .response()
            .getHeaders()
            .put(
                HttpHeader.WWW_AUTHENTICATE,
                "Bearer realm=\"cubby\", %sresource_metadata=\"%s\", scope=\"%s\""
                    .formatted(
                        exchange.bearer() == null ? "" : "error=\"invalid_token\", ",
                        metadata,
                        String.join(" ", Discovery.USUAL_SCOPES)));
      }
      throw e;
    }
  }
}
