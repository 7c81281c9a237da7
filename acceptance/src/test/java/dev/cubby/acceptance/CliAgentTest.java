package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What the supervisor does with no working CLI. {@link AgentClisTest} has the real ones. */
@ExtendWith(SharedInstallation.class)
@Tag("slow")
class CliAgentTest {
  @TempDir Path home;

  @Test
  void aCliThatDiesHoldsUpItsSessionUntilThePersonDecides(TestInstallation cubby)
      throws IOException {
    Files.writeString(home.resolve("task.md"), "Build\r\n", StandardCharsets.UTF_16);
    String[] start = {
      "start",
      "--provider",
      "Codex",
      "--cli",
      "false",
      "--cwd",
      ".",
      "--prompt-file",
      "task.md",
      "--json"
    };
    assertThat(agent(cubby, "", start).stderr())
        .contains("CODEX_API_KEY or OPENAI_API_KEY is not set");
    assertThat(home.resolve("cubby")).doesNotExist();

    String session =
        Json.MAPPER
            .readTree(agent(cubby, "made-up", start).succeeded().stdout())
            .get("session")
            .asString();
    try {
      agent(cubby, "", "send", "--session", session, "And more").succeeded();
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() ->
              assertThat(agent(cubby, "", "status", "--session", session).stdout())
                  .containsPattern("1 +you +failed\n2 +you +queued")
                  .contains("ended before it began"));
      assertThat(agent(cubby, "", "retry", "--skip", "--session", session).stdout())
          .containsPattern("1 +you +skipped");
    } finally {
      assertThat(agent(cubby, "", "stop", "--session", session).stdout())
          .containsPattern("state +stopped");
    }
    assertThat(Path.of(session, "turns/prompt-1.txt")).hasBinaryContent("Build\n".getBytes(UTF_8));
  }

  private Outcome agent(TestInstallation cubby, String key, String... words) {
    ProcessBuilder command =
        cubby
            .command(Stream.concat(Stream.of("agent"), Stream.of(words)).toArray(String[]::new))
            .directory(home.toFile());
    command
        .environment()
        .putAll(
            Map.of("XDG_STATE_HOME", home.toString(), "CODEX_API_KEY", key, "OPENAI_API_KEY", ""));
    return Outcome.of(command);
  }
}
