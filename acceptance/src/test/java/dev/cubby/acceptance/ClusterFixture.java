package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;

/** Gives a class of tests the chart, and stops the sandboxes that each has left. */
@Tag("cluster")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ClusterFixture {
  @AutoClose ChartInstallation cubby;

  /** Settings beyond small sandboxes. */
  Map<String, String> settings() {
    return Map.of();
  }

  @BeforeAll
  void install() {
    Map<String, String> all = new HashMap<>(Map.of("size.memory", "256 MiB"));
    all.putAll(settings());
    cubby = ChartInstallation.install(all, Map.of());
  }

  @AfterEach
  void stopSandboxes() {
    CubbyClient client = cubby.client().retryingFor(Duration.ofMinutes(1));
    client.list(false, null).sandboxes().forEach(left -> client.sandbox(left.id()).stop());
  }

  SandboxClient start() {
    return start(StartRequest.builder());
  }

  SandboxClient start(StartRequest.Builder request) {
    Sandbox started = cubby.client().start(request.waitUpTo(SandboxFixture.PATIENCE).build());
    assertThat(started.status()).as(started.statusReason()).isEqualTo(SandboxStatus.READY);
    return cubby.client().sandbox(started.id());
  }

  static String run(SandboxClient sandbox, String cmd) {
    return SandboxFixture.succeeded(
            sandbox.exec(ExecRequest.shell(cmd).waitUpTo(SandboxFixture.PATIENCE).build()))
        .stdout();
  }

  /** Returns the sandbox as it is once it has that status. */
  static Sandbox awaitStatus(SandboxClient sandbox, SandboxStatus status) {
    return SandboxFixture.patiently()
        .pollInterval(Duration.ofMillis(250))
        .ignoreExceptionsInstanceOf(CubbyException.class)
        .until(sandbox::status, now -> now.status() == status);
  }

  String podName(SandboxClient sandbox) {
    return cubby.podOf(sandbox.status().id()).at("/metadata/name").asString();
  }
}
