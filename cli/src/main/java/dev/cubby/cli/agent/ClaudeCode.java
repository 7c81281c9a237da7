package dev.cubby.cli.agent;

import dev.cubby.core.settings.Launch;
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
    return launch.withModelAndId(
        "--print",
        "--output-format=stream-json",
        "--verbose",
        "--strict-mcp-config",
        "--mcp-config=" + servers,
        "--allowedTools=mcp__cubby",
        "--permission-mode=" + mode,
        // The folder's own settings could widen that, or name hooks.
        "--setting-sources=user");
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
