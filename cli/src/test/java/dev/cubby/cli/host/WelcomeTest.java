package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class WelcomeTest {
  private static final String LAUNCHER = "/it's ${url} \"mine\"/cubby";

  @TempDir Path folder;

  private Stream<String> lines() throws IOException {
    return Welcome.text(
            URI.create("http://[::1]:7700"),
            new DataDirectory(folder),
            folder.resolve("owner.key"),
            LAUNCHER,
            null)
        .lines()
        .map(String::strip);
  }

  @Test
  void theEditorsSnippetsAreJsonWhateverThePath() throws IOException {
    assertThat(
            lines()
                .filter(line -> line.startsWith("{"))
                .map(line -> Json.MAPPER.readTree(line).findValue("cubby")))
        .hasSize(2)
        .allSatisfy(server -> {
          assertThat(server.get("command").asString()).isEqualTo(LAUNCHER);
          assertThat(server.get("args").valueStream().map(JsonNode::asString))
              .containsExactly("mcp", "--data", folder.toString());
        });
  }

  @Test
  void aShellReadsTheCommandsWhateverThePath() throws IOException {
    String command =
        lines().filter(line -> line.startsWith("claude mcp add")).findFirst().orElseThrow();

    Process shell = new ProcessBuilder("sh", "-c", "printf '%s\\n' " + command).start();

    assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8).lines())
        .endsWith("--", LAUNCHER, "mcp", "--data", folder.toString());
  }
}
