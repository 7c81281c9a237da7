package dev.cubby.core.oauth;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.AuthorizationCode;
import com.nimbusds.oauth2.sdk.AuthorizationErrorResponse;
import com.nimbusds.oauth2.sdk.AuthorizationRequest;
import com.nimbusds.oauth2.sdk.AuthorizationSuccessResponse;
import com.nimbusds.oauth2.sdk.ErrorObject;
import com.nimbusds.oauth2.sdk.OAuth2Error;
import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.ResponseMode;
import com.nimbusds.oauth2.sdk.ResponseType;
import com.nimbusds.oauth2.sdk.id.Issuer;
import com.nimbusds.oauth2.sdk.id.State;
import com.nimbusds.oauth2.sdk.pkce.CodeChallenge;
import com.nimbusds.oauth2.sdk.pkce.CodeChallengeMethod;
import com.nimbusds.oauth2.sdk.util.MultivaluedMapUtils;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import dev.cubby.core.call.Context;
import dev.cubby.core.id.Ids;
import dev.cubby.core.member.Credential;
import dev.cubby.core.member.SignIns;
import dev.cubby.core.project.AccessTokens;
import dev.cubby.core.project.AuditTable;
import dev.cubby.core.project.Caller;
import dev.cubby.core.project.Deed;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads authorization requests for the consent page, and answers them. Nothing is stored before a
 * member approves. A browser is sent to a client only on a click, so this is no open redirector.
 */
public final class Consents {
  private static final Duration CODE_LIFETIME = Duration.ofMinutes(5);
  private static final Pattern CHALLENGE = Pattern.compile("[\\w-]{43}");
  private static final int MAX_QUERY = 16 << 10;

  private final Context context;
  private final SignIns signIns;
  private final Clients clients;
  private final Resources resources;

  /** A request whose client and redirect are known to belong together. */
  private record Asking(
      Client client, URI redirect, @Nullable State state, Map<String, List<String>> parameters) {}

  private record Wish(Scope scope, String audience, String challenge) {}

  Consents(Context context, SignIns signIns, Clients clients, Resources resources) {
    this.context = context;
    this.signIns = signIns;
    this.clients = clients;
    this.resources = resources;
  }

  /** {@code query} is that of the authorization request. */
  public Consent read(String query) {
    Asking asking = asking(query);
    try {
      Wish wish = wish(asking);
      return view(asking, wish.scope(), wish.audience(), null);
    } catch (Refused e) {
      return view(asking, Scope.READ, AccessTokens.WHOLE_SERVER, e.getMessage());
    }
  }

  /** Returns where the browser goes next. */
  public URI approve(Credential session, String query, String project, Scope scope) {
    Caller member = signIns.caller(session, project);
    Asking asking = asking(query);
    Wish wish = forPeople(() -> wish(asking));
    member.require(scope);
    if (scope == Scope.INGEST || scope.compareTo(wish.scope()) > 0) {
      throw CubbyException.invalid(
          "The app did not ask for the scope %s.".formatted(Json.name(scope)),
          "Choose one of: " + String.join(", ", Scopes.upTo(wish.scope())));
    }
    String code = Ids.randomText(40);
    Instant now = context.now();
    context
        .store()
        .change(db -> {
          String id =
              GrantTable.add(
                  db,
                  requireNonNull(member.key()),
                  asking.client(),
                  new GrantTable.Terms(
                      scope, wish.audience(), asking.redirect().toString(), wish.challenge()),
                  code,
                  now,
                  now.plus(CODE_LIFETIME));
          Clients.markApproved(db, asking.client().id());
          AuditTable.add(
              db,
              Deed.of(
                  member,
                  "grant.approve",
                  id,
                  "%s at %s, with the scope %s"
                      .formatted(
                          asking.client().name(),
                          Client.place(asking.redirect()),
                          Json.name(scope))),
              now);
        });
    return new AuthorizationSuccessResponse(
            asking.redirect(),
            new AuthorizationCode(code),
            null,
            asking.state(),
            issuer(),
            ResponseMode.QUERY)
        .toURI();
  }

  /** Likewise. The client is told what is wrong with its request, if anything is. */
  public URI deny(String query) {
    Asking asking = asking(query);
    ErrorObject error = OAuth2Error.ACCESS_DENIED;
    try {
      var _ = wish(asking);
    } catch (Refused e) {
      error = e.error();
    }
    return new AuthorizationErrorResponse(
            asking.redirect(), error, asking.state(), issuer(), ResponseMode.QUERY)
        .toURI();
  }

  private Asking asking(String query) {
    Map<String, List<String>> parameters = parameters(query);
    String id = MultivaluedMapUtils.getFirstValue(parameters, "client_id");
    Client client = forPeople(() -> clients.find(requireNonNullElse(id, "")));
    String named = MultivaluedMapUtils.getFirstValue(parameters, "redirect_uri");
    try {
      URI redirect =
          new URI(
              named == null && client.redirectUris().size() == 1
                  ? client.redirectUris().getFirst()
                  : String.valueOf(named));
      if (client.redirectsTo(redirect)) {
        return new Asking(
            client,
            redirect,
            State.parse(MultivaluedMapUtils.getFirstValue(parameters, "state")),
            parameters);
      }
    } catch (URISyntaxException _) {
      // Said below.
    }
    throw CubbyException.invalid(
        "This link would send your approval to an address that the app has not registered.",
        "Close this page, and connect again from the app itself.");
  }

  private Wish wish(Asking asking) {
    AuthorizationRequest request;
    try {
      request = AuthorizationRequest.parse(asking.parameters());
    } catch (ParseException e) {
      throw new Refused(
          OAuth2Error.INVALID_REQUEST, Texts.abbreviate(String.valueOf(e.getMessage()), 200));
    }
    if (!ResponseType.CODE.equals(request.getResponseType())) {
      throw new Refused(
          OAuth2Error.UNSUPPORTED_RESPONSE_TYPE, "Only the response_type code is supported.");
    }
    CodeChallenge challenge = request.getCodeChallenge();
    if (challenge == null
        || !CodeChallengeMethod.S256.equals(request.getCodeChallengeMethod())
        || !CHALLENGE.matcher(challenge.getValue()).matches()) {
      throw new Refused(
          OAuth2Error.INVALID_REQUEST,
          "The request needs a PKCE code_challenge of the method S256.");
    }
    return new Wish(
        Scopes.highest(request.getScope()).orElse(Scope.WRITE),
        requireNonNullElse(resources.audience(request.getResources()), AccessTokens.WHOLE_SERVER),
        challenge.getValue());
  }

  private Issuer issuer() {
    return new Issuer(resources.issuer());
  }

  private static Map<String, List<String>> parameters(String query) {
    try {
      if (query.length() <= MAX_QUERY) {
        return URLUtils.parseParameters(query.replaceFirst("^\\?", ""));
      }
    } catch (IllegalArgumentException _) {
      // Said below.
    }
    throw CubbyException.invalid(
        "This link is malformed or too long.", "Connect again from the app.");
  }

  private static Consent view(
      Asking asking, Scope scope, String audience, @Nullable String problem) {
    Client client = asking.client();
    return new Consent(
        client.name(),
        ClientDocuments.isUrl(client.id()) ? URI.create(client.id()).getHost() : null,
        Client.place(asking.redirect()),
        Client.isLocal(asking.redirect()),
        scope,
        GrantTable.shown(audience),
        problem);
  }

  private static <T> T forPeople(Supplier<T> step) {
    try {
      return step.get();
    } catch (Refused e) {
      throw new CubbyException(
          ErrorCode.INVALID, String.valueOf(e.getMessage()), "Nothing was approved.", e);
    }
  }
}
