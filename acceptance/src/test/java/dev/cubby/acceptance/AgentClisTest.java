package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** The supervisor with the real agent CLIs and a mock model. scripts/test-agents installs them. */
@Tag("agents")
@ExtendWith(SharedInstallation.class)
class AgentClisTest {
  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void theSupervisorResumesEachCli(TestInstallation cubby) {
    NodePackage.build();
    ProcessBuilder node =
        NodePackage.command(
            "node",
            "--enable-source-maps",
            "--test-reporter=spec",
            "--test-name-pattern=" + System.getProperty("agents.only", "."),
            "target/agents/supervisor.test.js");
    node.environment()
        .putAll(
            Map.of(
                "TEST_URL",
                cubby.url(),
                "TEST_KEY",
                cubby.key(),
                "TEST_READ_KEY",
                "unused",
                "TEST_GIT_PORT",
                "0"));

    assertThat(Outcome.of(node, "", Duration.ofMinutes(28)).succeeded().stdout()).contains("✔");
  }
}
