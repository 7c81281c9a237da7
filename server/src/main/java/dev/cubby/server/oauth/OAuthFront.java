package dev.cubby.server.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.OAuth2Error;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenRevocationRequest;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import dev.cubby.core.oauth.OAuth;
import dev.cubby.core.oauth.Refused;
import dev.cubby.core.text.Texts;
import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.Front;
import java.io.IOException;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;

/**
 * The endpoints that OAuth clients call. None takes a cookie, so a page of any origin may call
 * them.
 */
public final class OAuthFront implements Front {
  private static final int MAX_BODY_BYTES = 16 << 10;

  private final OAuth oauth;
  private final Map<String, Endpoint> endpoints;

  private interface Endpoint {
    Object answer(HTTPRequest request) throws ParseException;
  }

  public OAuthFront(OAuth oauth) {
    this.oauth = oauth;
    this.endpoints =
        Map.of(
            Discovery.REGISTER,
                request -> oauth.clients().register(request.getBody()).toJSONObject(),
            Discovery.TOKEN,
                request -> oauth.tokens().issue(TokenRequest.parse(request)).toJSONObject(),
            Discovery.REVOKE,
                request -> {
                  oauth.tokens().revoke(TokenRevocationRequest.parse(request));
                  return Map.of();
                });
  }

  @Override
  public boolean admitsAnyPage(Exchange exchange) {
    String path = path(exchange);
    return endpoints.containsKey(path)
        || path.equals(Discovery.SERVER)
        || (path.startsWith(Discovery.RESOURCE)
            && oauth.resources().has(path.substring(Discovery.RESOURCE.length())));
  }

  @Override
  public boolean handle(Exchange exchange) throws IOException {
    if (!admitsAnyPage(exchange)) {
      return false;
    }
    String path = path(exchange);
    Endpoint endpoint = endpoints.get(path);
    String allowed = endpoint == null ? "GET" : "POST";
    exchange.name(path);
    exchange
        .response()
        .getHeaders()
        .put("Access-Control-Allow-Origin", "*")
        .put("Access-Control-Allow-Headers", "Authorization, *")
        .put("Allow", allowed);
    String method = exchange.request().getMethod();
    if (method.equals("OPTIONS")) {
      exchange.send(200, Map.of());
    } else if (!method.equals(allowed)) {
      refuse(
          exchange,
          OAuth2Error.INVALID_REQUEST.setHTTPStatusCode(405).setDescription("Use " + allowed));
    } else if (endpoint != null) {
      post(exchange, endpoint, path.equals(Discovery.REGISTER) ? 201 : 200);
    } else if (path.equals(Discovery.SERVER)) {
      exchange.send(200, Discovery.server(oauth.resources().issuer()));
    } else {
      String resource =
          oauth.resources().origin(exchange.header("Host"))
              + path.substring(Discovery.RESOURCE.length());
      exchange.send(200, Discovery.resource(resource, oauth.resources().issuer()));
    }
    return true;
  }

  private void post(Exchange exchange, Endpoint endpoint, int status) throws IOException {
    byte[] body = exchange.receive(in -> in.readNBytes(MAX_BODY_BYTES + 1));
    if (body.length > MAX_BODY_BYTES) {
      refuse(
          exchange,
          OAuth2Error.INVALID_REQUEST
              .setHTTPStatusCode(413)
              .setDescription("The request is over " + Texts.bytes(MAX_BODY_BYTES)));
      return;
    }
    HTTPRequest request = new HTTPRequest(HTTPRequest.Method.POST, oauth.resources().issuer());
    request.setHeader("Content-Type", exchange.header("Content-Type"));
    request.setAuthorization(exchange.header("Authorization"));
    request.setBody(new String(body, UTF_8));
    try {
      exchange.send(status, endpoint.answer(request));
    } catch (Refused e) {
      refuse(exchange, e.error());
    } catch (ParseException | IllegalArgumentException e) {
      ErrorObject kind =
          e instanceof ParseException parsing && parsing.getErrorObject() != null
              ? parsing.getErrorObject()
              : OAuth2Error.INVALID_REQUEST;
      refuse(
          exchange,
          kind.setDescription(
              ErrorObject.removeIllegalChars(
                  Texts.abbreviate(String.valueOf(e.getMessage()), 200))));
    }
  }

  private static void refuse(Exchange exchange, ErrorObject error) {
    if (error.getHTTPStatusCode() == 401) {
      exchange.response().getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"cubby\"");
    }
    exchange.send(Math.max(400, error.getHTTPStatusCode()), error.toJSONObject());
  }

  private static String path(Exchange exchange) {
    return exchange.request().getHttpURI().getPath().replaceFirst("/$", "");
  }
}
