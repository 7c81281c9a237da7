package dev.cubby.core;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.TokenRequest;
import com.nimbusds.oauth2.sdk.http.HTTPRequest;
import com.nimbusds.oauth2.sdk.token.Tokens;
import com.nimbusds.oauth2.sdk.util.URLUtils;
import dev.cubby.core.member.Credential;
import dev.cubby.core.oauth.Refused;
import dev.cubby.core.project.Caller;
import dev.cubby.sdk.Scope;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;

/** An admin who is signed in, and the messages of an app that they can approve. */
abstract class OAuthFixture extends CoreFixture {
  static final String SERVER = "http://127.0.0.1:7700";
  static final String REDIRECT = "https://app.test/back";

  /** The example of RFC 7636. */
  static final String VERIFIER = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";

  private static final String CHALLENGE = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

  Credential session;
  String client;

  @BeforeEach
  void signInAndRegister() throws ParseException {
    session = join("ada", Scope.ADMIN);
    client = register(REDIRECT);
  }

  String register(String redirect) throws ParseException {
    return core.oauth()
        .clients()
        .register("{\"client_name\": \"Notes\", \"redirect_uris\": [\"%s\"]}".formatted(redirect))
        .getID()
        .getValue();
  }

  /** A sound authorization request, with changes as {@link #form} takes them. */
  String query(String... changes) {
    return form(
        Map.of(
            "response_type",
            "code",
            "client_id",
            client,
            "redirect_uri",
            REDIRECT,
            "state",
            "a b&c",
            "scope",
            "read write",
            "resource",
            SERVER + "/mcp",
            "code_challenge",
            CHALLENGE,
            "code_challenge_method",
            "S256"),
        changes);
  }

  String approve(Scope scope, String... changes) {
    return parameter(
        core.oauth().consents().approve(session, query(changes), "default", scope), "code");
  }

  Tokens connect(Scope scope, String... changes) {
    return redeem(approve(scope, changes));
  }

  Tokens redeem(String code, String... changes) {
    return issue(
        Map.of(
            "grant_type", "authorization_code",
            "client_id", client,
            "code", code,
            "code_verifier", VERIFIER),
        changes);
  }

  Tokens refresh(Tokens tokens, String... changes) {
    return issue(
        Map.of(
            "grant_type",
            "refresh_token",
            "client_id",
            client,
            "refresh_token",
            tokens.getRefreshToken().getValue()),
        changes);
  }

  Caller call(Tokens tokens, String path) {
    return core.keys().authenticate(tokens.getAccessToken().getValue(), path);
  }

  static String parameter(URI address, String name) {
    return requireNonNull(URLUtils.parseParameters(address.getRawQuery()).get(name)).getFirst();
  }

  /** OAuth's word for why it was refused. */
  static String error(ThrowingCallable call) {
    return catchThrowableOfType(Refused.class, call).error().getCode();
  }

  private Tokens issue(Map<String, String> usual, String... changes) {
    HTTPRequest request = new HTTPRequest(HTTPRequest.Method.POST, URI.create(SERVER));
    request.setHeader("Content-Type", "application/x-www-form-urlencoded");
    request.setBody(form(usual, changes));
    try {
      return core.oauth().tokens().issue(TokenRequest.parse(request)).getTokens();
    } catch (ParseException e) {
      throw new AssertionError(e);
    }
  }

  /** Each change is {@code name=value}, or a bare name to leave that one out. */
  private static String form(Map<String, String> usual, String... changes) {
    Map<String, List<String>> all = new HashMap<>();
    usual.forEach((name, value) -> all.put(name, List.of(value)));
    for (String change : changes) {
      String[] pair = change.split("=", 2);
      all.compute(pair[0], (_, _) -> pair.length == 1 ? null : List.of(pair[1]));
    }
    return URLUtils.serializeParameters(all);
  }
}
