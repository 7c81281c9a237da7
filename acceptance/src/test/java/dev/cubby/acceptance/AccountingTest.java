package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedInstallation.class)
@Tag("slow")
class AccountingTest {
  @Test
  void aProjectRunsOutOfCreditsAndGetsItsSandboxBack(TestInstallation cubby) throws Exception {
    String key = cubby.client().createKey(new KeyRequest("agent", Scope.WRITE, "metered")).secret();
    try (CubbyClient team = CubbyClient.create(cubby.url(), key, Duration.ZERO)) {
      SandboxClient sandbox =
          team.sandbox(team.start(StartRequest.builder().size(0.5).build()).id());
      sandbox.exec("echo kept > file");

      cubby.run("credits", "set", "0.01", "--project", "metered").succeeded();
      SandboxFixture.patiently().until(() -> sandbox.status().status() == SandboxStatus.PARKED);
      Problem refusal = SandboxFixture.refusal(() -> sandbox.exec("true"));
      assertThat(refusal.code()).isEqualTo(ErrorCode.NO_CREDITS);
      assertThat(refusal.message())
          .contains("no credits", team.projects().credits().getFirst().recoverBy().toString());
      assertThat(metrics(cubby, key))
          .contains(
              "cubby_credits_balance{project=\"metered\"} 0.0",
              "cubby_sandboxes{project=\"metered\",status=\"parked\"} 1.0",
              "cubby_requests_seconds_count{operation=\"exec\",status=\"402\"}")
          .doesNotContain("project=\"default\"");

      cubby.run("credits", "add", "60", "--project", "metered").succeeded();
      SandboxFixture.patiently().until(() -> sandbox.status().status() == SandboxStatus.READY);
      assertThat(sandbox.exec("cat file").stdout()).isEqualTo("kept\n");
      sandbox.stop();
    }
    assertThat(
            cubby
                .run("audit", "--all", "--export", "csv")
                .succeeded()
                .stdout()
                .lines()
                .filter(line -> line.contains(",metered,"))
                .map(line -> line.split(",", -1)[5]))
        .containsSubsequence(
            "sandbox.stop",
            "sandbox.wake",
            "credits.change",
            "sandbox.park",
            "credits.run_out",
            "credits.change",
            "sandbox.start");
  }

  private static String metrics(TestInstallation cubby, String key) {
    return Outcome.of(
            "curl", "-fsS", "-H", "Authorization: Bearer " + key, cubby.url() + "/metrics")
        .succeeded()
        .stdout();
  }
}
