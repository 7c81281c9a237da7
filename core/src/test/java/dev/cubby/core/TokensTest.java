package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.TokenRevocationRequest;
import com.nimbusds.oauth2.sdk.id.ClientID;
import com.nimbusds.oauth2.sdk.token.Token;
import com.nimbusds.oauth2.sdk.token.Tokens;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.AuditEntry;
import dev.cubby.sdk.AuditQuery;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Grant;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.MemberChange;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** OAuth's codes and tokens, and the ways in which a grant ends. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class TokensTest extends OAuthFixture {
  private static final Duration GRACE = Duration.ofMinutes(5);
  private static final Duration MOMENT = Duration.ofSeconds(1);

  @Test
  void aCodeNeedsItsVerifierRedirectAudienceAndClient() throws ParseException {
    String code = approve(Scope.WRITE);
    Map.of(
            "code_verifier=" + "x".repeat(43),
            "invalid_grant",
            "code_verifier",
            "invalid_grant",
            "redirect_uri=https://app.test/other",
            "invalid_grant",
            "resource=" + SERVER + "/mcp/shell",
            "invalid_target",
            "resource=" + SERVER,
            "invalid_target",
            "client_id=" + register(REDIRECT),
            "invalid_grant",
            "client_id=https://app.test/client.json",
            "invalid_grant",
            "client_id=unknown",
            "invalid_client")
        .forEach(
            (flaw, error) -> assertThat(error(() -> redeem(code, flaw))).as(flaw).isEqualTo(error));
    assertThat(grants(owner)).isEmpty();

    Tokens tokens = redeem(code, "redirect_uri=" + REDIRECT, "resource=" + SERVER + "/mcp");
    assertThat(call(tokens, "/mcp").scope()).isEqualTo(Scope.WRITE);
    assertThat(tokens.getAccessToken().getScope()).hasToString("read write");
  }

  @Test
  void aReplayedCodeEndsTheGrant() {
    String code = approve(Scope.WRITE);
    Tokens tokens = redeem(code);
    // Whoever merely saw the code go by must not be able to disconnect the app.
    assertThat(error(() -> redeem(code, "code_verifier"))).isEqualTo("invalid_grant");
    assertWorks(tokens);

    assertThat(error(() -> redeem(code))).isEqualTo("invalid_grant");
    assertEnded(tokens);
    assertThat(audited()).containsExactly("grant.reuse", "grant.approve");
  }

  @Test
  void aTokenWorksOnlyAtItsResource() {
    Tokens bound = connect(Scope.WRITE);
    for (String path : List.of("/mcp/shell", "/mcp/jobs", "/v1")) {
      assertThat(refusal(() -> call(bound, path)).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
    }
    assertThat(error(() -> refresh(bound, "resource=" + SERVER + "/v1")))
        .isEqualTo("invalid_target");

    Tokens whole = connect(Scope.WRITE, "resource");
    assertThat(call(whole, "/v1")).isEqualTo(call(whole, "/mcp/jobs"));
    Tokens narrowed = refresh(whole, "resource=" + SERVER + "/mcp");
    assertWorks(narrowed);
    assertThat(refusal(() -> call(narrowed, "/v1")).message()).contains("is for /mcp");
  }

  @Test
  void aRefreshMayNarrowTheScopeButNotWidenIt() {
    Tokens reader = connect(Scope.READ);
    assertThat(error(() -> refresh(reader, "scope=write"))).isEqualTo("invalid_scope");
    Caller app = call(refresh(reader, "scope=read write offline_access"), "/mcp");
    assertThat(refusal(() -> sandboxes.start(app, StartRequest.builder().build())).message())
        .isEqualTo("This app has the scope read, and the call needs write.");

    Tokens narrowed = refresh(connect(Scope.WRITE), "scope=read");
    assertThat(call(narrowed, "/mcp").scope()).isEqualTo(Scope.READ);
    assertThat(call(refresh(narrowed), "/mcp").scope()).isEqualTo(Scope.WRITE);
  }

  @Test
  void aSpentRefreshTokenGetsTheLatestForAWhileAndThenEndsTheGrant() {
    Tokens first = connect(Scope.WRITE);
    Tokens second = refresh(first);
    pass(GRACE.minus(MOMENT));
    Tokens third = refresh(second);
    assertThat(Stream.of(first, second, third).map(Tokens::getRefreshToken))
        .doesNotHaveDuplicates();
    Tokens repeated = refresh(first);
    assertThat(repeated.getRefreshToken()).isEqualTo(third.getRefreshToken());
    assertWorks(repeated);

    pass(MOMENT);
    assertThat(error(() -> refresh(first))).isEqualTo("invalid_grant");
    assertEnded(third);
    assertThat(audited()).containsExactly("grant.reuse", "grant.approve");
  }

  @Test
  void parallelRefreshesAllGetTheSameSuccessor() {
    Tokens first = connect(Scope.WRITE);
    List<Tokens> answers =
        IntStream.range(0, 16)
            .boxed()
            .gather(Gatherers.mapConcurrent(16, _ -> refresh(first)))
            .toList();
    answers.forEach(this::assertWorks);
    assertThat(answers.stream().map(Tokens::getRefreshToken).distinct()).hasSize(1);
    pass(GRACE);
    assertWorks(refresh(answers.getFirst()));
  }

  @Test
  void codesAndTokensExpireAndEachRefreshExtendsTheGrant() {
    String late = approve(Scope.WRITE);
    Tokens first = connect(Scope.WRITE);
    pass(Duration.ofMinutes(5));
    assertThat(error(() -> redeem(late))).isEqualTo("invalid_grant");

    pass(Duration.ofMinutes(55).minus(MOMENT));
    assertWorks(first);
    pass(MOMENT);
    assertThat(refusal(() -> call(first, "/mcp")).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);

    restart("first", Map.of());
    pass(Duration.ofDays(89));
    Tokens second = refresh(first);
    pass(Duration.ofDays(89));
    Tokens third = refresh(second);
    core.oauth().grants().collect();
    assertThat(count("grants")).isOne();

    pass(Duration.ofDays(90));
    assertEnded(third);
    core.oauth().grants().collect();
    assertThat(count("grants") + count("access_tokens") + count("spent_tokens")).isZero();
  }

  @Test
  void anAppGivesUpItsGrantWithEitherToken() throws ParseException {
    Tokens one = connect(Scope.WRITE);
    Tokens other = connect(Scope.WRITE);
    revoke(register(REDIRECT), one.getRefreshToken());
    assertWorks(one);

    revoke(client, one.getRefreshToken());
    revoke(client, one.getRefreshToken());
    assertEnded(one);
    assertWorks(other);
    revoke(client, other.getAccessToken());
    assertEnded(other);
  }

  @Test
  void membersRevokeTheirOwnGrantsAndAdminsAnyOfTheProject() {
    Caller admin = core.people().signIns().caller(session, "default");
    Tokens adas = connect(Scope.WRITE);
    String id = grants(admin).getFirst().id();
    session = join("bob", Scope.READ);
    Caller bob = core.people().signIns().caller(session, "default");
    Tokens bobs = connect(Scope.READ);
    Caller outsider =
        holderOf(core.keys().create(owner, new KeyRequest("x", Scope.ADMIN, "other")).secret());

    assertThat(grants(admin)).extracting(Grant::member).containsExactlyInAnyOrder("ada", "bob");
    assertThat(grants(bob)).extracting(Grant::member).containsExactly("bob");
    for (Caller each : List.of(bob, outsider, call(bobs, "/mcp"))) {
      assertThat(refusal(() -> core.oauth().grants().revoke(each, id)).code())
          .isEqualTo(ErrorCode.NOT_FOUND);
    }
    core.oauth().grants().revoke(bob, grants(bob).getFirst().id());
    assertEnded(bobs);

    assertThat(core.keys().holder(id)).contains(call(adas, "/mcp"));
    core.oauth().grants().revoke(owner, id);
    assertEnded(adas);
    assertThat(core.keys().holder(id)).isEmpty();
  }

  @Test
  void anAppDoesNoMoreThanItsMemberNowMay() {
    Tokens tokens = connect(Scope.ADMIN, "scope=admin");
    assertThat(call(tokens, "/mcp").scope()).isEqualTo(Scope.ADMIN);
    core.people().members().change(owner, "ada", new MemberChange(Scope.READ));
    assertThat(call(tokens, "/mcp").scope()).isEqualTo(Scope.READ);
    Tokens refreshed = refresh(tokens);
    assertThat(call(refreshed, "/mcp").scope()).isEqualTo(Scope.READ);

    String waiting = approve(Scope.READ);
    core.people().members().remove(owner, "ada");
    join("ada", Scope.ADMIN);
    assertEnded(refreshed);
    assertThat(error(() -> redeem(waiting))).isEqualTo("invalid_grant");
  }

  @Test
  void theLeastRecentlyRefreshedGrantMakesWayForTheHundredAndFirst() {
    Tokens used = connect(Scope.READ);
    pass(MOMENT);
    Tokens idle = connect(Scope.READ);
    pass(MOMENT);
    Tokens refreshed = refresh(used);
    IntStream.range(2, 100).forEach(_ -> approve(Scope.READ));
    assertWorks(idle);

    approve(Scope.READ);
    assertEnded(idle);
    assertWorks(refreshed);
  }

  @Test
  void whatIsStoredOfAGrantIsBoundedAndHoldsNoToken() {
    Tokens tokens = connect(Scope.READ);
    for (int count = 0; count < 55; count++) {
      tokens = refresh(tokens);
    }
    assertThat(List.of(count("access_tokens"), count("spent_tokens"))).containsOnly(50);
    List<String> stored =
        store.read(db ->
            db.select(
                    """
                    SELECT family_hash || refresh_salt FROM grants UNION ALL
                    SELECT secret_hash FROM access_tokens UNION ALL SELECT secret_hash FROM spent_tokens
                    """)
                .list(Row::asText));
    String refresh = tokens.getRefreshToken().getValue();
    assertThat(String.join(" ", stored))
        .doesNotContain("cubby_", refresh.substring(refresh.length() - 20));
  }

  private void assertWorks(Tokens tokens) {
    assertThat(call(tokens, "/mcp").project()).isEqualTo(owner.project());
  }

  private void assertEnded(Tokens tokens) {
    assertThat(refusal(() -> call(tokens, "/mcp")).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(error(() -> refresh(tokens))).isEqualTo("invalid_grant");
  }

  private void revoke(String by, Token token) {
    core.oauth()
        .tokens()
        .revoke(new TokenRevocationRequest(URI.create(SERVER), new ClientID(by), token));
  }

  private List<Grant> grants(Caller caller) {
    return core.oauth().grants().list(caller).grants();
  }

  private List<String> audited() {
    return core.audit().page(owner, new AuditQuery("grant.", null, null)).entries().stream()
        .map(AuditEntry::action)
        .toList();
  }

  private int count(String table) {
    return store.read(db -> db.select("SELECT COUNT(*) FROM " + table).one(Row::asInteger));
  }
}
