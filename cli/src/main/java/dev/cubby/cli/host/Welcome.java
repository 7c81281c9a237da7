package dev.cubby.cli.host;

import dev.cubby.sdk.internal.Json;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringSubstitutor;
import org.jspecify.annotations.Nullable;

/** What is printed once sandboxes can start. */
final class Welcome {
  private static final String TEXT =
      """

      Cubby is ready at ${url}
      ${dashboard}

      Claude Code: run
        claude mcp add --scope user cubby -- ${words}

      Codex: run
        codex mcp add cubby -- ${words}

      Gemini CLI and Cursor: add to ~/.gemini/settings.json or ~/.cursor/mcp.json
        {"mcpServers": {"cubby": ${json}}}

      VS Code: add to the file that "MCP: Open User Configuration" opens
        {"servers": {"cubby": ${json}}}

      From another computer, or over HTTP: see Setup in the dashboard. The owner's API key is in ${keyFile}

      Try it yourself: ${run} -- uname -a
      """;

  private Welcome() {}

  /**
   * Fills in the text. It holds no key, since the adapter reads the owner's itself.
   *
   * @param launcher the cubby command, as a program in any folder can run it
   * @param firstLink absent once the dashboard has an owner
   */
  static String text(
      URI url, DataDirectory directory, Path keyFile, String launcher, @Nullable String firstLink) {
    List<String> arguments = List.of("mcp", "--data", directory.path().toString());
    Map<String, String> values =
        Map.of(
            "url", url.toString(),
            "dashboard",
                firstLink == null
                    ? "Open that in a browser for the dashboard."
                    : "Set your password for the dashboard at this link, which works once:\n  "
                        + firstLink,
            "words",
                Stream.concat(Stream.of(launcher), arguments.stream())
                    .map(Shell::quote)
                    .collect(Collectors.joining(" ")),
            "json",
                Json.MAPPER
                    .createObjectNode()
                    .put("command", launcher)
                    .putPOJO("args", arguments)
                    .toString(),
            "keyFile", keyFile.toString(),
            "run", directory.command("run"));
    return new StringSubstitutor(values).setDisableSubstitutionInValues(true).replace(TEXT);
  }
}
