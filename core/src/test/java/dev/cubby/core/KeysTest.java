package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class KeysTest extends CoreFixture {
  @Test
  void aKeyWorksUntilItIsRevokedAndIsStoredOnlyAsAHash() {
    ApiKey key = core.keys().create(owner, new KeyRequest("ci", null, null));
    assertThat(holderOf(key.secret()))
        .isEqualTo(new Caller(owner.project(), "ci", Scope.WRITE, key.id(), null));
    assertThat(
            store.<String>read(db ->
                db.select("SELECT id || name || secret_hash FROM api_keys")
                    .list(Row::asText)
                    .toString()))
        .contains(key.id())
        .doesNotContain(key.secret());

    core.keys().revoke(owner, key.id());
    assertThat(refusal(() -> holderOf(key.secret())).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
  }

  @Test
  void anAdminGainsNoScopeAndReachesNoOtherProject() {
    Caller admin = caller(Scope.ADMIN, "Team");
    ApiKey stronger = core.keys().create(owner, new KeyRequest("boss", Scope.OWNER, "team"));
    assertThat(
            refusal(() -> core.keys().create(admin, new KeyRequest("me", Scope.OWNER, null)))
                .code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(
            refusal(() -> core.keys().create(admin, new KeyRequest("me", null, "default"))).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(refusal(() -> core.keys().revoke(admin, stronger.id())).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(core.keys().list(admin).keys()).extracting(ApiKey::project).containsExactly("team");
  }

  @Test
  void aReadKeyLooksButCannotAct() {
    Caller reader = caller(Scope.READ, null);
    String id = start(StartRequest.builder()).id();
    assertThat(sandboxes.status(reader, id).status()).isEqualTo(SandboxStatus.READY);
    assertThat(
            List.of(
                refusal(() -> sandboxes.start(reader, StartRequest.builder().build())),
                refusal(() -> sandboxes.stop(reader, id, false)),
                refusal(() -> sandboxes.renew(reader, id, new RenewRequest(1L, null))),
                refusal(() -> sandboxes.use(reader, id)),
                refusal(() -> core.keys().list(reader))))
        .extracting(Problem::code)
        .containsOnly(ErrorCode.FORBIDDEN);
  }

  @Test
  void aNewOwnerKeyFileReplacesTheOldKey() {
    String id = core.keys().list(owner).keys().getFirst().id();
    assertThat(refusal(() -> core.keys().revoke(owner, id)).next()).contains("owner.key");
    core.keys().installOwnerKey("cubby_new");
    assertThat(holderOf("cubby_new").project()).isEqualTo(owner.project());
    assertThat(refusal(() -> holderOf(OWNER_KEY)).code()).isEqualTo(ErrorCode.UNAUTHENTICATED);
  }
}
