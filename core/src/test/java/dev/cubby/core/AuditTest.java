package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.AuditClient;
import dev.cubby.sdk.AuditEntry;
import dev.cubby.sdk.AuditPage;
import dev.cubby.sdk.AuditQuery;
import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SecretRequest;
import dev.cubby.sdk.StartRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class AuditTest extends CoreFixture {
  private List<AuditEntry> entries(Caller caller, String action) {
    return core.audit().page(caller, new AuditQuery(action, null, null)).entries();
  }

  private String export(AuditClient.Format format) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    core.audit().export(owner, AuditQuery.OWN, format, out);
    return out.toString(UTF_8);
  }

  @Test
  void changesAreListedNewestFirstWithNoValueAndOutliveTheirSandbox() throws IOException {
    ApiKey key = core.keys().create(owner, new KeyRequest("ci", null, null));
    core.secrets().set(owner, SecretRequest.of("TOKEN", "the-value"));
    core.networks().setForProject(owner, EgressRules.denying("a.test"));
    Sandbox sandbox = sandboxes.start(holderOf(key.secret()), StartRequest.builder().build());
    core.networks().setForSandbox(owner, sandbox.id(), EgressRules.NONE);
    sandboxes.stop(owner, sandbox.id(), false);
    core.keys().revoke(owner, key.id());
    pass(Duration.ofDays(364));
    reconciler.forgetHistory();
    core.audit().collect();

    assertThat(entries(owner, null).reversed())
        .extracting(entry -> entry.actor() + " " + entry.action())
        .containsExactly(
            "owner key.create",
            "owner secret.set",
            "owner project.egress",
            "ci sandbox.start",
            "owner sandbox.egress",
            "owner sandbox.stop",
            "owner key.revoke");
    assertThat(entries(owner, " Key")).hasSize(2);
    assertThat(export(AuditClient.Format.JSONL))
        .hasLineCount(7)
        .doesNotContain("the-value", key.secret());

    pass(Duration.ofDays(2));
    core.audit().collect();
    assertThat(entries(owner, null)).isEmpty();
  }

  @Test
  void pagesHoldEachEntryOfOneInstantOnce() {
    core.secrets()
        .set(
            owner,
            SecretRequest.ofDotenv(
                IntStream.range(0, 150)
                    .mapToObj(number -> "N" + number + "=x\n")
                    .collect(Collectors.joining())));

    AuditPage first = core.audit().page(owner, AuditQuery.OWN);
    AuditPage second = core.audit().page(owner, new AuditQuery(null, null, first.cursor()));

    assertThat(
            Stream.concat(first.entries().stream(), second.entries().stream())
                .map(AuditEntry::subject))
        .hasSize(150)
        .doesNotHaveDuplicates();
    assertThat(second.cursor()).isNull();
  }

  @Test
  void aNameStaysTextInASpreadsheet() throws IOException {
    core.keys().create(owner, new KeyRequest("=SUM(1,\"2\")", null, null));

    assertThat(export(AuditClient.Format.CSV))
        .contains(",\"'=SUM(1,\"\"2\"\"), with the scope write\"\r\n");
  }

  @Test
  void anAdminReadsOnlyItsOwnProjectsEntries() {
    Caller admin = caller(Scope.ADMIN, "team");
    Caller agent = caller(Scope.WRITE, null);

    assertThat(entries(admin, null)).extracting(AuditEntry::project).containsOnly("team");
    assertThat(refusal(() -> entries(agent, null)).code()).isEqualTo(ErrorCode.FORBIDDEN);
    assertThat(refusal(() -> core.audit().page(admin, new AuditQuery(null, true, null))).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
  }
}
