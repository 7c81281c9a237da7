package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class WelcomeTest {
  private static final URI URL = URI.create("http://[::1]:7700");

  @TempDir Path folder;

  @Test
  void onATerminalTheEditorsSnippetsAreJsonWithTheKey() throws IOException {
    List<JsonNode> snippets =
        Welcome.text(URL, new DataDirectory(folder), folder.resolve("owner.key"), "cubby_k", null)
            .lines()
            .filter(line -> line.strip().startsWith("{"))
            .map(Json.MAPPER::readTree)
            .toList();

    assertThat(
            List.of(snippets.get(0).at("/mcpServers/cubby"), snippets.get(1).at("/servers/cubby")))
        .allSatisfy(server -> {
          assertThat(server.get("url").asString()).isEqualTo(URL + "/mcp");
          assertThat(server.at("/headers/Authorization").asString()).isEqualTo("Bearer cubby_k");
        });
  }

  @Test
  void inALogTheCommandReadsTheKeyFromItsFileWhateverItsName() throws IOException {
    Path keyFile = Files.writeString(folder.resolve("it's ${url} \"mine\""), "cubby_k\n");
    String command =
        Welcome.text(URL, new DataDirectory(folder), keyFile, null, null)
            .lines()
            .filter(line -> line.contains("claude mcp add"))
            .findFirst()
            .orElseThrow();

    Process shell = new ProcessBuilder("sh", "-c", "printf '%s\\n' " + command).start();

    assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8).lines())
        .endsWith(URL + "/mcp", "--header", "Authorization: Bearer cubby_k");
  }
}
