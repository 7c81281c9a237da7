package dev.cubby.cli.login;

import com.nimbusds.oauth2.sdk.AccessTokenResponse;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.AuthorizationGrant;
import com.nimbusds.oauth2.sdk.AuthorizationRequest;
import com.nimbusds.oauth2.sdk.AuthorizationResponse;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.RefreshTokenGrant;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenRevocationRequest;
import com.nimbusds.oauth2.sdk.auth.ClientAuthenticationMethod;
import com.nimbusds.oauth2.sdk.client.ClientMetadata;
import com.nimbusds.oauth2.sdk.client.ClientRegistrationRequest;
import com.nimbusds.oauth2.sdk.client.ClientRegistrationResponse;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.http.HTTPResponse;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.token.RefreshToken;
import com.nimbusds.oauth2.sdk.token.Tokens;
import com.nimbusds.oauth2.sdk.util.JSONObjectUtils;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import net.minidev.json.JSONObject;

/** The client's side of OAuth, towards one Cubby server. */
public final class Authorizer {
  private static final int PATIENCE_MILLIS = 30_000;

  private final String url;

  /** A sign-in that waits for a person's approval at {@code page}. */
  public record Begun(
      URI page, ClientID client, URI redirect, State state, CodeVerifier verifier) {}

  public Authorizer(String url) {
    this.url = Logins.canonical(url);
  }

  public Begun begin(URI redirect, Scope scope) {
    try {
      JSONObject server =
          send(new HTTPRequest(
                  HTTPRequest.Method.GET, at("/.well-known/oauth-authorization-server")))
              .getBodyAsJSONObject();
      ClientMetadata metadata = new ClientMetadata();
      metadata.setName("cubby CLI");
      metadata.setRedirectionURI(redirect);
      metadata.setTokenEndpointAuthMethod(ClientAuthenticationMethod.NONE);
      ClientID client =
          ClientRegistrationResponse.parse(
                  send(
                      new ClientRegistrationRequest(at("/oauth/register"), metadata, null)
                          .toHTTPRequest()))
              .toSuccessResponse()
              .getClientInformation()
              .getID();
      State state = new State();
      CodeVerifier verifier = new CodeVerifier();
      URI page =
          new AuthorizationRequest.Builder(ResponseType.CODE, client)
              .endpointURI(JSONObjectUtils.getURI(server, "authorization_endpoint"))
              .redirectionURI(redirect)
              .scope(new com.nimbusds.oauth2.sdk.Scope(Json.name(scope)))
              .resource(JSONObjectUtils.getURI(server, "issuer"))
              .state(state)
              .codeChallenge(verifier, CodeChallengeMethod.S256)
              .build()
              .toURI();
      if (!String.valueOf(page.getScheme()).matches("https?")) {
        throw new ParseException("Not a web page");
      }
      return new Begun(page, client, redirect, state, verifier);
    } catch (ParseException e) {
      throw foreign(e);
    }
  }

  /** Empty if {@code address} is not the answer to this sign-in. */
  public static Optional<AuthorizationResponse> answer(Begun begun, String address) {
    try {
      return Optional.of(AuthorizationResponse.parse(new URI(address.strip())))
          .filter(answer -> begun.state().equals(answer.getState()));
    } catch (ParseException | URISyntaxException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  public Login finish(Begun begun, AuthorizationResponse answer) {
    if (!answer.indicatesSuccess()) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN, "The sign-in was not approved.", "To try again, run: cubby login");
    }
    return redeem(
        begun.client(),
        new AuthorizationCodeGrant(
            answer.toSuccessResponse().getAuthorizationCode(), begun.redirect(), begun.verifier()));
  }

  public void revoke(Login login) {
    var _ =
        send(
            new TokenRevocationRequest(
                    at("/oauth/revoke"),
                    new ClientID(login.clientId()),
                    new RefreshToken(login.refreshToken()))
                .toHTTPRequest());
  }

  Login refresh(Login login) {
    return redeem(
        new ClientID(login.clientId()),
        new RefreshTokenGrant(new RefreshToken(login.refreshToken())));
  }

  private Login redeem(ClientID client, AuthorizationGrant grant) {
    try {
      Tokens tokens =
          AccessTokenResponse.parse(
                  send(
                      new TokenRequest.Builder(at("/oauth/token"), client, grant)
                          .build()
                          .toHTTPRequest()))
              .getTokens();
      Duration lifetime = Duration.ofSeconds(tokens.getAccessToken().getLifetime());
      return new Login(
          url,
          client.getValue(),
          tokens.getAccessToken().getValue(),
          tokens.getRefreshToken().getValue(),
          Instant.now().plus(lifetime.dividedBy(2)));
    } catch (ParseException e) {
      throw foreign(e);
    }
  }

  private HTTPResponse send(HTTPRequest request) {
    request.setConnectTimeout(PATIENCE_MILLIS);
    request.setReadTimeout(PATIENCE_MILLIS);
    request.setFollowRedirects(false);
    HTTPResponse response;
    try {
      response = request.send();
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Cannot reach %s: %s.".formatted(url, e.getMessage()),
          "Check the URL, and that the server is running.",
          e);
    }
    if (response.indicatesSuccess()) {
      return response;
    }
    String why = ErrorObject.parse(response).getDescription();
    throw why == null
        ? new CubbyException(
            ErrorCode.UNAVAILABLE,
            "%s answered with the status %d.".formatted(url, response.getStatusCode()),
            "Check that the server is running, and that this is its public-url, with no path.")
        : new CubbyException(
            ErrorCode.UNAUTHENTICATED,
            "%s refused your sign-in. %s".formatted(url, why),
            "Run: cubby login --url " + url);
  }

  private URI at(String path) {
    return URI.create(url + path);
  }

  private CubbyException foreign(Exception cause) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        url + " does not answer as Cubby does.",
        "Give the server's URL with no path.",
        cause);
  }
}
