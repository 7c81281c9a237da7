package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.EgressRules;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.util.Collection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every name under {@code allowed.test} leads to one web server of the test's. */
abstract class EgressRulesTest {
  private final TestInstallation cubby;
  private final int port;
  private final Collection<String> lookups;
  private String id;
  private SandboxClient sandbox;

  /** {@code lookups} are the names for which the machine's resolver is asked. */
  EgressRulesTest(TestInstallation cubby, int port, Collection<String> lookups) {
    this.cubby = cubby;
    this.port = port;
    this.lookups = lookups;
  }

  @BeforeEach
  void start() {
    id =
        cubby
            .client()
            .start(
                StartRequest.builder()
                    .size(0.5)
                    .egress(EgressRules.allowing("a.allowed.test", "b.allowed.test"))
                    .build())
            .id();
    sandbox = cubby.client().sandbox(id);
  }

  @AfterEach
  void stop() {
    sandbox.stop();
    cubby.client().projects().setEgress(EgressRules.OPEN);
  }

  @Test
  void aRefusedNameReachesNoResolverAndTheFailedCommandIsToldTheRule() {
    assertThat(get("a").exitCode()).isZero();
    ExecResult refused = get("smuggled");

    assertThat(refused.exitCode()).as("could not resolve").isEqualTo(6);
    assertThat(refused.message())
        .contains("smuggled.allowed.test", "the sandbox's egress allowlist");
    assertThat(lookups).contains("a.allowed.test.").doesNotContain("smuggled.allowed.test.");
    assertThat(sandbox.steps(null).steps().getFirst().hosts())
        .singleElement()
        .matches(host -> host.host().equals("smuggled.allowed.test") && !host.allowed());
    assertThat(cubby.run("exec", id, "--", "curl", "-s", "smuggled.allowed.test").stderr())
        .contains("the sandbox's egress allowlist");
  }

  @Test
  void aBackgroundCommandIsToldTooWhileAnotherRuns() {
    ExecResult behind =
        sandbox.exec(
            ExecRequest.shell("until [ -e go ]; do sleep 0.05; done; curl -s behind.allowed.test")
                .background(true)
                .build());
    sandbox.exec("touch go");

    assertThat(sandbox.process(behind.execId()).await(SandboxFixture.PATIENCE).message())
        .contains("behind.allowed.test", "allowlist");
  }

  @Test
  void aSandboxCannotWidenItsProjectsRulesAndBothChangeWhileItRuns() {
    cubby.run("egress", "set", "--deny", "b.allowed.test:" + port).succeeded();
    assertThat(get("b").message())
        .contains("the project's egress rules deny b.allowed.test:" + port);

    assertThat(cubby.run("egress", "set", id, "--mode", "OPEN").succeeded().stdout())
        .containsPattern("Project +open; deny b\\S+\nSandbox +open");
    assertThat(get("c").exitCode()).isZero();
    assertThat(get("b").exitCode()).isPositive();
  }

  @Test
  void aChangeEndsTheConnectionsThatItForbids() {
    ExecResult open =
        sandbox.exec(
            ExecRequest.shell(
                    "exec 3<>/dev/tcp/a.allowed.test/%d; printf 'GET /held HTTP/1.1\\r\\nHost: a\\r\\n\\r\\n' >&3; cat <&3"
                        .formatted(port))
                .readyLog("200 OK")
                .build());
    assertThat(open.stillRunning()).isTrue();

    sandbox.setEgress(EgressRules.NONE);

    assertThat(sandbox.process(open.execId()).await(SandboxFixture.PATIENCE).stillRunning())
        .isFalse();
    assertThat(get("a").message()).contains("egress mode is none");
  }

  private ExecResult get(String label) {
    return sandbox.exec("curl -fsS %s.allowed.test:%d".formatted(label, port));
  }
}
