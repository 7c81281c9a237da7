package dev.cubby.cli.agent;

import dev.cubby.core.settings.Launch;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Runs claude --print. */
final class ClaudeCode implements Driver {
  @Override
  public List<String> keyVariables() {
    return List.of("ANTHROPIC_API_KEY");
  }

  @Override
  public List<String> savedVariables() {
    return List.of("ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL");
  }

  @Override
  public String homeVariable() {
    return "CLAUDE_CONFIG_DIR";
  }

  @Override
  public void check(Setup setup) {
    if (setup.permissions() == Permissions.FULL
        && System.getProperty("user.name").equals("root")
        && System.getenv("IS_SANDBOX") == null) {
      throw CubbyException.invalid(
          "Claude Code refuses full permissions to root.",
          "Start it as another user, or with --permissions edit.");
    }
  }

  @Override
  public List<String> prepare(Launch launch) throws IOException {
    Path servers =
        Files.writeString(
            launch.home().resolve("mcp.json"),
            Json.MAPPER.writeValueAsString(
                Map.of(
                    "mcpServers",
                    Map.of(
                        "cubby",
                        Map.of("command", launch.program(), "args", launch.programArguments())))));
    // It would otherwise delete a conversation that has waited for 30 days.
    Files.writeString(launch.home().resolve("settings.json"), "{\"cleanupPeriodDays\": 36500}");
    String mode =
        switch (launch.setup().permissions()) {
          case READ -> "dontAsk";
          case EDIT -> "acceptEdits";
          case FULL -> "bypassPermissions";
        };
    List<String> arguments =
        launch.withModelAndId(
            "--print",
            "--output-format=stream-json",
            "--verbose",
            "--strict-mcp-config",
            "--mcp-config=" + servers,
            "--allowedTools=mcp__cubby",
            "--permission-mode=" + mode,
            // It makes a branch in any mode, and moves the conversation out of the folder.
            "--disallowedTools=EnterWorktree",
            // The folder's own settings could widen the mode, or name hooks.
            "--setting-sources=user");
    Path guide = Path.of(launch.setup().cwd(), "CLAUDE.md"); // Which is left out with those.
    if (Files.isRegularFile(guide) && guide.toRealPath().startsWith(launch.setup().cwd())) {
      arguments.add("--append-system-prompt-file=" + guide);
    }
    return arguments;
  }

  @Override
  public void hear(JsonNode event, Transcript transcript) {
    String type = event.path("type").asString("");
    String subtype = event.path("subtype").asString("");
    if (type.equals("system") && subtype.equals("init")) {
      transcript.began(event.path("session_id").asString(""));
    } else if (type.equals("result")) {
      // A refusal by the model's API has the subtype success too.
      if (subtype.equals("success") && !event.path("is_error").asBoolean(false)) {
        transcript.said(event.path("result").asString(""));
        transcript.succeeded();
      } else {
        transcript.failed(event.path("result").asString(event.at("/errors/0").asString(subtype)));
      }
    }
  }
}
