package dev.cubby.core.oauth;

import com.nimbusds.oauth2.sdk.AccessTokenResponse;
import com.nimbusds.oauth2.sdk.AuthorizationCodeGrant;
import com.nimbusds.oauth2.sdk.OAuth2Error;
import com.nimbusds.oauth2.sdk.RefreshTokenGrant;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.TokenRevocationRequest;
import com.nimbusds.oauth2.sdk.pkce.CodeChallenge;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.pkce.CodeVerifier;
import com.nimbusds.oauth2.sdk.token.BearerAccessToken;
import com.nimbusds.oauth2.sdk.token.RefreshToken;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.oauth.GrantTable.Stored;
import dev.cubby.core.project.AccessTokens;
import dev.cubby.core.project.Deed;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Redeems codes and refresh tokens, each once. A second use shows that someone has a copy, and ends
 * the grant.
 */
public final class Tokens {
  private static final String REFRESH_PREFIX = "cubby_rt_";
  private static final int HALF = 26;

  private final Context context;
  private final Store store;
  private final Clients clients;
  private final Resources resources;

  Tokens(Context context, Clients clients, Resources resources) {
    this.context = context;
    this.store = context.store();
    this.clients = clients;
    this.resources = resources;
  }

  public AccessTokenResponse issue(TokenRequest request) {
    String client = clients.authenticate(request);
    return switch (request.getAuthorizationGrant()) {
      case AuthorizationCodeGrant code -> redeem(request, client, code);
      case RefreshTokenGrant refresh ->
          refresh(request, client, refresh.getRefreshToken().getValue());
      default ->
          throw new Refused(
              OAuth2Error.UNSUPPORTED_GRANT_TYPE, "Use authorization_code or refresh_token.");
    };
  }

  /** Either kind of token ends its whole grant. An unknown one is no error (RFC 7009). */
  public void revoke(TokenRevocationRequest request) {
    String client = clients.authenticate(request);
    String token = request.getToken().getValue();
    find(client, "family_hash = ?", family(token))
        .or(() ->
            find(
                client, "g.id = (SELECT grant_id FROM access_tokens WHERE secret_hash = ?)", token))
        .ifPresent(grant -> end(grant, "grant.revoke", "The app gave it up"));
  }

  private AccessTokenResponse redeem(
      TokenRequest request, String client, AuthorizationCodeGrant code) {
    Stored grant =
        find(client, "code_hash = ?", code.getAuthorizationCode().getValue())
            .orElseThrow(() -> invalid("The code is unknown, has expired or is another client's."));
    CodeVerifier verifier = code.getCodeVerifier();
    if (verifier == null
        || !CodeChallenge.compute(CodeChallengeMethod.S256, verifier)
            .getValue()
            .equals(grant.terms().challenge())) {
      throw invalid("The code_verifier does not match the code_challenge.");
    }
    if (code.getRedirectionURI() != null
        && !code.getRedirectionURI().toString().equals(grant.terms().redirectUri())) {
      throw invalid("The redirect_uri is not the one to which the code was sent.");
    }
    requireAudience(request, grant);
    return rotate(grant, grant.terms().scope(), REFRESH_PREFIX + Ids.randomText(HALF), "");
  }

  private AccessTokenResponse refresh(TokenRequest request, String client, String token) {
    Stored grant =
        find(client, "family_hash = ?", family(token))
            .orElseThrow(() ->
                invalid(
                    "The refresh token is unknown, has expired or has been revoked. Sign in"
                        + " again."));
    requireAudience(request, grant);
    Scope scope = Scopes.highest(request.getScope()).orElse(grant.terms().scope());
    if (scope.compareTo(grant.terms().scope()) > 0) {
      throw new Refused(
          OAuth2Error.INVALID_SCOPE,
          "Only the scope %s was approved.".formatted(Json.name(grant.terms().scope())));
    }
    return rotate(grant, scope, family(token), Secrets.hash(token));
  }

  /**
   * {@code expected} is the hash of the refresh token that must be the latest; empty for none yet.
   */
  private AccessTokenResponse rotate(Stored grant, Scope scope, String family, String expected) {
    Instant now = context.now();
    Duration lifetime = context.settings().get(Settings.ACCESS_LIFETIME);
    String refresh = family + Ids.randomText(HALF);
    Optional<String> access =
        store.write(db ->
            db.execute(
                        """
                        UPDATE grants SET family_hash = ?, refresh_hash = ?, refreshed_at = ?, expires_at = ?
                        WHERE id = ? AND COALESCE(refresh_hash, '') = ?
                        """,
                        Secrets.hash(family),
                        Secrets.hash(refresh),
                        now,
                        now.plus(context.settings().get(Settings.REFRESH_LIFETIME)),
                        grant.id(),
                        expected)
                    == 0
                ? Optional.empty()
                : Optional.of(AccessTokens.issue(db, grant.id(), scope, now.plus(lifetime))));
    if (access.isEmpty()) {
      end(
          grant,
          "grant.reuse",
          "A %s was used twice, so the grant was revoked"
              .formatted(expected.isEmpty() ? "code" : "refresh token"));
      throw invalid("That has been used before, so its tokens are now revoked. Sign in again.");
    }
    return new AccessTokenResponse(
        new com.nimbusds.oauth2.sdk.token.Tokens(
            new BearerAccessToken(
                access.get(),
                Math.max(1, lifetime.toSeconds()),
                com.nimbusds.oauth2.sdk.Scope.parse(Scopes.upTo(scope))),
            new RefreshToken(refresh)));
  }

  private void requireAudience(TokenRequest request, Stored grant) {
    String approved = grant.terms().audience();
    String asked = resources.audience(request.getResources());
    if (asked != null && !asked.equals(approved) && !approved.equals(AccessTokens.WHOLE_SERVER)) {
      throw new Refused(
          OAuth2Error.INVALID_TARGET,
          "Only the resource %s was approved.".formatted(resources.issuer() + approved));
    }
  }

  private Optional<Stored> find(String client, String condition, String secret) {
    return store
        .read(db -> GrantTable.where(db, context.now(), condition, Secrets.hash(secret)))
        .stream()
        .filter(grant -> grant.clientId().equals(client))
        .findFirst();
  }

  private void end(Stored grant, String action, String why) {
    Deed deed =
        new Deed(
            grant.project(),
            "%s (%s)".formatted(grant.view().app(), grant.view().member()),
            grant.id(),
            action,
            grant.id(),
            why);
    store.change(db -> GrantTable.revoke(db, grant, deed, context.now()));
  }

  private static String family(String refreshToken) {
    return refreshToken.substring(
        0, Math.min(refreshToken.length(), REFRESH_PREFIX.length() + HALF));
  }

  private static Refused invalid(String description) {
    return new Refused(OAuth2Error.INVALID_GRANT, description);
  }
}
