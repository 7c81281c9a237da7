package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.client.ClientInformation;
import dev.cubby.core.oauth.Consent;
import dev.cubby.core.oauth.Refused;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Project;
import dev.cubby.sdk.ProjectRequest;
import dev.cubby.sdk.Scope;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Registration and authorization requests. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class ConsentsTest extends OAuthFixture {
  @Test
  void anApprovalReturnsTheStateAndTheIssuerAndADenialNoCode() {
    assertThat(read("scope=openid read offline_access"))
        .isEqualTo(new Consent("Notes", null, "app.test", false, Scope.READ, "/mcp", null));
    assertThat(read("scope", "resource", "redirect_uri"))
        .isEqualTo(new Consent("Notes", null, "app.test", false, Scope.WRITE, "/", null));

    URI approved = core.oauth().consents().approve(session, query(), "default", Scope.READ);
    assertThat(approved.toString()).startsWith(REDIRECT + "?");
    assertThat(parameter(approved, "state")).isEqualTo("a b&c");
    assertThat(parameter(approved, "iss")).isEqualTo(SERVER);
    assertThat(core.oauth().consents().deny(query()))
        .hasParameter("error", "access_denied")
        .hasNoParameter("code");
  }

  @Test
  void aFlawedRequestCannotBeApprovedAndItsDenialNamesTheFlaw() {
    Map.of(
            "code_challenge",
            "invalid_request",
            "code_challenge=short",
            "invalid_request",
            "code_challenge_method=plain",
            "invalid_request",
            "response_type=token",
            "unsupported_response_type",
            "scope=everything",
            "invalid_scope",
            "scope=ingest",
            "invalid_scope",
            "resource=https://other.test/mcp",
            "invalid_target",
            "resource=http://127.0.0.1:7701/mcp",
            "invalid_target",
            "resource=" + SERVER + "/other",
            "invalid_target")
        .forEach((flaw, error) -> {
          assertThat(read(flaw).reason()).as(flaw).isNotNull();
          assertThat(refusal(() -> approve(Scope.READ, flaw)).code()).isEqualTo(ErrorCode.INVALID);
          assertThat(core.oauth().consents().deny(query(flaw))).hasParameter("error", error);
        });
  }

  @Test
  void nobodyIsSentToAnAddressThatTheClientDidNotRegister() {
    for (String flaw :
        List.of(
            "redirect_uri=" + REDIRECT + "/more",
            "redirect_uri=" + REDIRECT + "?more",
            "redirect_uri=https://app.test:8443/back",
            "redirect_uri=https://app.test.other.test/back",
            "redirect_uri=not a URL",
            "client_id=cli_00000000000000000000",
            "client_id=\0",
            "client_id",
            "state=" + "x".repeat(20_000))) {
      assertThat(refusal(() -> approve(Scope.READ, flaw)).code()).isEqualTo(ErrorCode.INVALID);
      assertThat(refusal(() -> core.oauth().consents().deny(query(flaw))).code())
          .isEqualTo(ErrorCode.INVALID);
    }
  }

  @Test
  void aNativeAppMayCallBackOnAnyPortOfItsLoopbackHost() throws ParseException {
    client = register("http://127.0.0.1/back");
    assertThat(read("redirect_uri=http://127.0.0.1:49152/back").local()).isTrue();
    for (String other : List.of("127.0.0.1:49152/other", "127.0.0.1:1@other.test/back")) {
      assertThat(refusal(() -> read("redirect_uri=http://" + other)).message())
          .contains("has not registered");
    }
    client = register("editor://plugin/back");
    assertThat(read("redirect_uri").returnsTo()).isEqualTo("editor://");
  }

  @Test
  void aMemberGivesNoMoreThanTheAppAskedForOrThanTheyHave() {
    assertThat(refusal(() -> approve(Scope.ADMIN)).message()).contains("did not ask for");
    assertThat(refusal(() -> approve(Scope.INGEST)).message()).contains("did not ask for");
    assertThat(refusal(() -> approve(Scope.OWNER, "scope=owner")).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    core.projects().create(owner, new ProjectRequest("other"));
    assertThat(
            refusal(() -> core.oauth().consents().approve(session, query(), "other", Scope.READ))
                .code())
        .isEqualTo(ErrorCode.NOT_FOUND);
  }

  @Test
  void aTokenIsForTheProjectThatWasChosenAlsoWhenAnOwnerChoseIt() {
    Project other = core.projects().create(owner, new ProjectRequest("other"));
    URI approved =
        core.oauth().consents().approve(join("olga", Scope.OWNER), query(), "other", Scope.WRITE);
    Caller app = call(redeem(parameter(approved, "code")), "/mcp");
    assertThat(app.project().value()).isEqualTo(other.id());
    assertThat(app.scope()).isEqualTo(Scope.WRITE);
    assertThat(app.name()).isEqualTo("Notes (olga)");
  }

  @Test
  void thePublicUrlIsTheIssuerAndLoopbackStaysAResource() {
    restart("first", Map.of("public-url", "https://cubby.test"));
    assertThat(read("resource=https://CUBBY.test:443/mcp/jobs/").resource()).isEqualTo("/mcp/jobs");
    assertThat(read("resource=http://localhost:7700/mcp").reason()).isNull();
    assertThat(read("resource=http://cubby.test/mcp").reason()).contains("public-url");
    assertThat(parameter(core.oauth().consents().deny(query()), "iss"))
        .isEqualTo("https://cubby.test");
  }

  @Test
  void aRedirectThatABrowserWouldRunOrSendInTheClearIsNotRegistered() {
    for (String redirect :
        List.of(
            "http://app.test/back",
            "http://localhost.other.test/back",
            "JavaScript://app.test/%0Aalert(1)",
            "file:///etc/passwd",
            "https://trusted.test@app.test/",
            "https://app.test/" + "x".repeat(1000),
            "/back")) {
      assertThatThrownBy(() -> register(redirect))
          .as(redirect)
          .isInstanceOfAny(Refused.class, ParseException.class);
    }
    assertThat(error(() -> core.oauth().clients().register("{}")))
        .isEqualTo("invalid_redirect_uri");
    assertThatThrownBy(() -> core.oauth().clients().register("{\"redirect_uris\": [null]}"))
        .isInstanceOf(ParseException.class);
  }

  @Test
  void aClientThatAskedForASecretMustShowIt() throws ParseException {
    ClientInformation registered =
        core.oauth()
            .clients()
            .register(
                """
                {"client_name": "Two\\nlines\\u202e", "redirect_uris": ["%s"], "logo_uri": 7,
                 "token_endpoint_auth_method": "client_secret_post"}
                """
                    .formatted(REDIRECT));
    client = registered.getID().getValue();
    String code = approve(Scope.READ);
    assertThat(error(() -> redeem(code))).isEqualTo("invalid_client");
    assertThat(error(() -> redeem(code, "client_secret=wrong"))).isEqualTo("invalid_client");
    assertThat(
            call(redeem(code, "client_secret=" + registered.getSecret().getValue()), "/mcp").name())
        .isEqualTo("Two lines (ada)");
  }

  @Test
  void registrationsAreLimitedByTheMinute() throws ParseException {
    for (int count = 1; count < 120; count++) {
      register(REDIRECT);
    }
    assertThat(error(() -> register(REDIRECT))).isEqualTo("temporarily_unavailable");
    pass(Duration.ofMinutes(1));
    assertThat(read("client_id=" + register(REDIRECT)).reason()).isNull();
  }

  @Test
  void theOldestUnapprovedClientMakesWayAndAnApprovedOneStays() throws ParseException {
    approve(Scope.READ);
    String oldest = register(REDIRECT);
    pass(Duration.ofMinutes(1));
    store.change(db ->
        db.execute(
            """
            WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 4998)
            INSERT INTO oauth_clients SELECT 'crowd' || n, '', '[]', NULL, FALSE, ? FROM counted
            """,
            now()));
    pass(Duration.ofMinutes(1));
    register(REDIRECT);
    assertThat(read("client_id=" + oldest).reason()).isNull();

    register(REDIRECT);
    assertThat(refusal(() -> read("client_id=" + oldest)).message()).contains("does not know");
    assertThat(read().reason()).isNull();
  }

  private Consent read(String... changes) {
    return core.oauth().consents().read(query(changes));
  }
}
