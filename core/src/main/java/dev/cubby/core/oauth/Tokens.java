package dev.cubby.core.oauth;

import static java.util.Objects.requireNonNullElse;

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
import dev.cubby.core.id.Secrets;
import dev.cubby.core.oauth.GrantTable.Stored;
import dev.cubby.core.project.AccessTokens;
import dev.cubby.core.project.Deed;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/**
 * Redeems codes and refresh tokens. The use of a spent one shows that someone has a copy, and ends
 * the grant.
 */
public final class Tokens {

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
    find(client, "family_hash = ?", RefreshTokens.family(token))
        .or(() ->
            find(
                client, "g.id = (SELECT grant_id FROM access_tokens WHERE secret_hash = ?)", token))
        .ifPresent(
            grant -> store.change(db -> end(db, grant, "grant.revoke", "The app gave it up")));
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
    return respond(
        grant,
        grant.terms().scope(),
        audience(request, grant),
        "code",
        db -> RefreshTokens.first(db, grant.id()));
  }

  private AccessTokenResponse refresh(TokenRequest request, String client, String token) {
    Stored grant =
        find(client, "family_hash = ?", RefreshTokens.family(token))
            .orElseThrow(() ->
                invalid(
                    "The refresh token is unknown, has expired or has been revoked. Sign in"
                        + " again."));
    Duration grace = context.settings().get(Settings.REFRESH_GRACE);
    return respond(
        grant,
        Scopes.within(grant.terms().scope(), request.getScope()),
        audience(request, grant),
        "refresh token",
        db -> RefreshTokens.next(db, grant.id(), token, context.now(), grace));
  }

  /** {@code spend} returns the refresh token to give out, unless {@code what} was spent before. */
  private AccessTokenResponse respond(
      Stored grant,
      Scope scope,
      String audience,
      String what,
      Function<Sql, Optional<String>> spend) {
    Instant now = context.now();
    Duration lifetime = context.settings().get(Settings.ACCESS_LIFETIME);
    Optional<AccessTokenResponse> response =
        store.write(db -> {
          if (!GrantTable.renew(
              db, grant, now, now.plus(context.settings().get(Settings.REFRESH_LIFETIME)))) {
            throw invalid("The grant has just been revoked. Sign in again.");
          }
          Optional<String> refresh = spend.apply(db);
          if (refresh.isEmpty()) {
            end(
                db,
                grant,
                "grant.reuse",
                "A %s was used twice, so the grant was revoked".formatted(what));
            return Optional.empty();
          }
          return Optional.of(
              new AccessTokenResponse(
                  new com.nimbusds.oauth2.sdk.token.Tokens(
                      new BearerAccessToken(
                          AccessTokens.issue(db, grant.id(), scope, audience, now.plus(lifetime)),
                          Math.max(1, lifetime.toSeconds()),
                          com.nimbusds.oauth2.sdk.Scope.parse(Scopes.upTo(scope))),
                      new RefreshToken(refresh.get()))));
        });
    return response.orElseThrow(() ->
        invalid(
            "That %s has been used before, so its tokens are now revoked. Sign in again."
                .formatted(what)));
  }

  /** A grant for the whole server also yields tokens for just a part of it. */
  private String audience(TokenRequest request, Stored grant) {
    String approved = grant.terms().audience();
    String asked = requireNonNullElse(resources.audience(request.getResources()), approved);
    if (!asked.equals(approved) && !approved.equals(AccessTokens.WHOLE_SERVER)) {
      throw new Refused(
          OAuth2Error.INVALID_TARGET,
          "Only the resource %s was approved.".formatted(resources.issuer() + approved));
    }
    return asked;
  }

  private Optional<Stored> find(String client, String condition, String secret) {
    return store
        .read(db -> GrantTable.where(db, context.now(), condition, Secrets.hash(secret)))
        .stream()
        .filter(grant -> grant.clientId().equals(client))
        .findFirst();
  }

  private void end(Sql db, Stored grant, String action, String why) {
    Deed deed =
        new Deed(
            grant.project(),
            "%s (%s)".formatted(grant.view().app(), grant.view().member()),
            grant.id(),
            action,
            grant.id(),
            why);
    GrantTable.revoke(db, grant, deed, context.now());
  }

  private static Refused invalid(String description) {
    return new Refused(OAuth2Error.INVALID_GRANT, description);
  }
}
