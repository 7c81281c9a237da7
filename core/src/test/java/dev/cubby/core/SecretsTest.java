package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.settings.Keyring;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.core.vault.SecretTable;
import dev.cubby.core.vault.Vault;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.StartRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class SecretsTest extends CoreFixture {
  private void set(String name, String value) {
    core.secrets().set(owner, SecretRequest.of(name, value));
  }

  private List<Vault.Held> heldBy(Sandbox sandbox) {
    return vault().heldBy(new SandboxId(sandbox.id()));
  }

  @Test
  void aValueIsUselessWithoutTheKeyAndSettingItAgainMendsThat() {
    set("TOKEN", "first-value");
    Sandbox sandbox = start(StartRequest.builder().secrets(List.of("token")));
    assertThat(heldBy(sandbox)).extracting(Vault.Held::value).containsExactly("first-value");

    keyring = new Keyring("another key", AUTHORITY);
    restart("second", Map.of());
    assertThat(refusal(() -> heldBy(sandbox)).message()).contains("TOKEN", "secrets.key");

    set("TOKEN", "second-value");
    assertThat(heldBy(sandbox)).extracting(Vault.Held::value).containsExactly("second-value");
  }

  @Test
  void aReplacedValueStaysMaskedWhileASandboxMayStillPrintIt() {
    set("TOKEN", "first-value");
    Sandbox sandbox = start(StartRequest.builder().secrets(List.of("TOKEN")));
    set("TOKEN", "later-value");
    store.change(SecretTable::collect);
    assertThat(vault().mask(owner.project()).apply("first-value later-value"))
        .doesNotContain("value");

    sandboxes.stop(owner, sandbox.id(), false);
    store.change(SecretTable::collect);
    assertThat(vault().mask(owner.project()).apply("first-value later-value"))
        .isEqualTo("first-value ***********");
  }

  @Test
  void aNewValueKeepsItsHostsAndPlaceholder() {
    core.secrets()
        .set(owner, SecretRequest.of("TOKEN", "first-value").boundTo(List.of("https://API.test/")));
    Sandbox sandbox = start(StartRequest.builder().secrets(List.of("TOKEN")));
    String placeholder = heldBy(sandbox).getFirst().placeholder();

    core.secrets().set(owner, SecretRequest.ofDotenv("TOKEN=later-value"));

    assertThat(heldBy(sandbox))
        .containsExactly(new Vault.Held("TOKEN", "later-value", List.of("api.test"), placeholder));
  }

  @Test
  void environmentsGiveSecretsAndForksInheritThemWithTheirRules() {
    set("A", "first-value");
    set("B", "later-value");
    core.environments().set(owner, new Environment("staging", null, null, List.of("A")));
    Sandbox sandbox = start(StartRequest.builder().environment("staging").egress(EgressRules.NONE));
    core.secrets().inject(owner, sandbox.id(), List.of("B"));

    Sandbox fork =
        status(
            core.checkpoints()
                .fork(owner, sandbox.id(), new ForkRequest(null, 1, null, null))
                .sandboxes()
                .getFirst());

    assertThat(fork.secrets()).containsExactly("A", "B");
    assertThat(fork.egress().sandbox()).isEqualTo(EgressRules.NONE);
  }

  @Test
  void onlyAnAdminSetsThemAndOnlyTheirProjectGetsThem() {
    set("TOKEN", "first-value");
    Caller agent = caller(Scope.WRITE, null);
    Caller stranger = caller(Scope.ADMIN, "other");

    assertThat(
            List.of(
                refusal(() -> core.secrets().set(agent, SecretRequest.of("A", "b"))),
                refusal(() -> core.secrets().delete(agent, "TOKEN", false)),
                refusal(() -> core.networks().setForProject(agent, EgressRules.OPEN))))
        .extracting(Problem::code)
        .containsOnly(ErrorCode.FORBIDDEN);
    assertThat(
            refusal(() ->
                    sandboxes.start(
                        stranger, StartRequest.builder().secrets(List.of("TOKEN")).build()))
                .code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(core.secrets().list(stranger).secrets()).isEmpty();
  }

  @Test
  void aFileIsSetWholeOrNotAtAll() {
    String many =
        IntStream.rangeClosed(0, 200)
            .mapToObj(number -> "N" + number + "=x\n")
            .collect(Collectors.joining());
    for (String text : List.of("A=1\nB-C=2", "A=1\nB=" + "x".repeat(33 << 10), many, "# none")) {
      assertThat(refusal(() -> core.secrets().set(owner, SecretRequest.ofDotenv(text))).next())
          .isNotBlank();
    }
    assertThat(core.secrets().list(owner).secrets()).isEmpty();
  }
}
