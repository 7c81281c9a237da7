package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What {@code shell.test.ts} cannot show, since it needs the installation's processes or files. */
class ShellToolsetTest extends SandboxFixture {
  @Test
  void pollsGoOnWhereTheyWereAfterARestartOfTheServer() {
    JsonNode session =
        bash("echo before; until [ -e go ]; do sleep 0.1; done; echo after >&2; exit 3", 0);
    String first = session.get("output").asString();
    assertThat(first.isEmpty() ? poll(session).get("output").asString() : first)
        .isEqualTo("before\n");

    cubby.restart(Part.SERVER);
    run("touch go");

    assertThat(sandbox().process(session.get("session_id").asString()).await(PATIENCE).exitCode())
        .isEqualTo(3);
    assertThat(poll(session).get("output").asString()).isEqualTo("after\n");
    assertThat(poll(session).get("output").asString()).isEmpty();
  }

  @Test
  void aPollWakesAFrozenSandboxAndTellsOfWhatAParkHasEnded() {
    JsonNode session = bash("until [ -e go ]; do sleep 0.1; done", 0);
    assertThat(sandbox().processes().processes().getFirst().background())
        .as("once its call is over")
        .isTrue();
    sandbox().freeze();

    call("bash_poll", Map.of("session_id", session.get("session_id"), "yield_time_ms", 0));
    assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.READY);

    sandbox().park();
    JsonNode ended = poll(session);
    assertThat(ended.get("status").asString()).isEqualTo("exited");
    assertThat(ended.get("exit_code").asInt()).isEqualTo(137);
    assertThat(ended.get("message").asString()).contains("Parked");
    assertThat(bash("true", 55_000).get("message").asString()).contains("processes were lost");
  }

  @Test
  void aFloodComesAsItsHeadAndTailWithEveryOtherByteCounted() {
    JsonNode session =
        bash(
            "until [ -e go ]; do sleep 0.1; done; head -c 300000000 /dev/zero | tr '\\0' x; echo"
                + " THE-END",
            0);
    run("touch go");
    sandbox().process(session.get("session_id").asString()).await(PATIENCE);

    JsonNode flood = poll(session);

    Matcher parts =
        Pattern.compile("(x+)\n\\[… (\\d+) bytes omitted …]\n(x+)THE-END\n")
            .matcher(flood.get("output").asString());
    assertThat(parts.matches()).isTrue();
    assertThat(parts.end()).isLessThan(60_000);
    assertThat(parts.group(1).length() + Long.parseLong(parts.group(2)) + parts.group(3).length())
        .isEqualTo(300_000_000);
    assertThat(flood.get("has_more_output").asBoolean()).isFalse();
    assertThat(flood.get("exit_code").asInt()).isZero();
  }

  @Test
  void createAndGetReturnTheOwnersInstructionsAsTheyAreNow() throws IOException {
    Path file = cubby.installation().instructionsFile();
    String workspace =
        sandbox(start(StartRequest.builder().workspace("instructed"))).status().workspace();
    assertThat(call("sandbox_get", Map.of()).has("sandbox_instructions")).isFalse();
    try {
      Files.writeString(file, "\uFEFFUse pnpm.\r\nTest first.\r\n");
      assertThat(
              new ShellClient(cubby)
                  .call("sandbox_create", Map.of("workspace_id", workspace))
                  .get("sandbox_instructions")
                  .asString())
          .isEqualTo("Use pnpm.\nTest first.");
      Files.writeString(file, "Use npm.");
      assertThat(call("sandbox_get", Map.of()).get("sandbox_instructions").asString())
          .isEqualTo("Use npm.");
    } finally {
      Files.delete(file);
    }
  }

  private JsonNode bash(String command, int yieldMillis) {
    return call("bash", Map.of("command", command, "yield_time_ms", yieldMillis));
  }

  private JsonNode poll(JsonNode session) {
    return call(
        "bash_poll", Map.of("session_id", session.get("session_id"), "yield_time_ms", 55_000));
  }

  private JsonNode call(String tool, Map<String, ?> arguments) {
    Map<String, Object> all = new HashMap<>(arguments);
    all.put("sandbox_id", id);
    return new ShellClient(cubby).call(tool, all);
  }
}
