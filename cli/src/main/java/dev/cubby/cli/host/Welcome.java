package dev.cubby.cli.host;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.text.StringSubstitutor;
import org.jspecify.annotations.Nullable;

/** What {@code up} prints once sandboxes can start. */
final class Welcome {
  private static final String PLACEHOLDER = "YOUR_KEY";
  private static final String TEXT =
      """

      Cubby is ready at ${url}
      ${dashboard}
      ${where}

      Claude Code: run
        claude mcp add --transport http --scope user cubby ${word} --header "Authorization: Bearer ${inCommand}"

      Codex: add to ~/.codex/config.toml
        [mcp_servers.cubby]
        url = "${url}/mcp"
        http_headers = { "Authorization" = "Bearer ${inFile}" }

      Gemini CLI: run
        gemini mcp add --transport http --scope user cubby ${word} --header "Authorization: Bearer ${inCommand}"

      Cursor: add to ~/.cursor/mcp.json
        {"mcpServers": {"cubby": {"url": "${url}/mcp", "headers": {"Authorization": "Bearer ${inFile}"}}}}

      VS Code: add to the file that "MCP: Open User Configuration" opens
        {"servers": {"cubby": {"type": "http", "url": "${url}/mcp", "headers": {"Authorization": "Bearer ${inFile}"}}}}

      ChatGPT, Claude and other clients that sign in need no key. Add ${url}/mcp as a connector;
      a hosted one needs an https --public-url that it can reach. See docs/connect.md.

      Try it yourself: ${run} -- uname -a
      Ctrl-C stops the server and leaves sandboxes running. To stop those too: ${down}
      """;

  private Welcome() {}

  /**
   * Fills in the text.
   *
   * @param key absent when the text goes to a log, where a key must not
   * @param firstLink absent once the dashboard has an owner
   */
  static String text(
      URI url,
      DataDirectory directory,
      Path keyFile,
      @Nullable String key,
      @Nullable String firstLink) {
    String where = "The owner's API key is in " + keyFile;
    Map<String, String> values =
        Map.of(
            "url",
            url.toString(),
            "dashboard",
            firstLink == null
                ? "Open that in a browser for the dashboard."
                : "Set your password for the dashboard at this link, which works once:\n  "
                    + firstLink,
            "word",
            Shell.quote(url + "/mcp"),
            "where",
            key == null ? where + "; put it in place of " + PLACEHOLDER + "." : where,
            "inCommand",
            requireNonNullElse(key, "$(cat " + Shell.quote(keyFile.toString()) + ")"),
            "inFile",
            requireNonNullElse(key, PLACEHOLDER),
            "run",
            directory.command("run"),
            "down",
            directory.command("down"));
    return new StringSubstitutor(values).setDisableSubstitutionInValues(true).replace(TEXT);
  }
}
