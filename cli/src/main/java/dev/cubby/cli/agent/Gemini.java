package dev.cubby.cli.agent;

import dev.cubby.core.settings.Launch;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Runs gemini --prompt. */
final class Gemini implements Driver {
  private static final String TRUST = "GEMINI_CLI_TRUST_WORKSPACE";

  @Override
  public List<String> keyVariables() {
    return List.of("GEMINI_API_KEY");
  }

  @Override
  public List<String> savedVariables() {
    return List.of("GOOGLE_GEMINI_BASE_URL", "GEMINI_MODEL", TRUST);
  }

  @Override
  public String homeVariable() {
    return "GEMINI_CLI_HOME";
  }

  @Override
  public void check(Setup setup) {
    if (!"true".equals(setup.variables().get(TRUST))) {
      throw CubbyException.invalid(
          "Gemini CLI runs only in a folder that you trust, and then obeys the settings in it.",
          "If you trust %s, start with %s=true.".formatted(setup.cwd(), TRUST));
    }
  }

  @Override
  public List<String> prepare(Launch launch) throws IOException {
    Map<String, Object> server =
        Map.of(
            "command",
            launch.program(),
            "args",
            launch.programArguments(),
            "env",
            launch.passed().stream().collect(Collectors.toMap(name -> name, name -> "$" + name)),
            "trust",
            true);
    Files.writeString(
        Files.createDirectories(launch.home().resolve(".gemini")).resolve("settings.json"),
        Json.MAPPER.writeValueAsString(
            Map.of(
                "security", Map.of("auth", Map.of("selectedType", "gemini-api-key")),
                "privacy", Map.of("usageStatisticsEnabled", false),
                "general",
                    Map.of(
                        // It would otherwise delete a conversation that has waited for 30 days.
                        "sessionRetention", Map.of("enabled", false),
                        // With nobody to ask, it approves its own plan, and goes on in the mode
                        // yolo.
                        "plan", Map.of("enabled", false)),
                "mcpServers", Map.of("cubby", server))));
    String mode =
        switch (launch.setup().permissions()) {
          case READ -> "default";
          case EDIT -> "auto_edit";
          case FULL -> "yolo";
        };
    return launch.withModelAndId(
        "--output-format=stream-json",
        "--allowed-mcp-server-names=cubby",
        "--approval-mode=" + mode,
        "--prompt=");
  }

  @Override
  public void hear(JsonNode event, Transcript transcript) {
    switch (event.path("type").asString("")) {
      case "init" -> transcript.began(event.path("session_id").asString(""));
      case "tool_use" -> transcript.said("");
      case "message" -> {
        if (event.path("role").asString("").equals("assistant")) {
          transcript.added(event.path("content").asString(""));
        }
      }
      case "result" -> {
        if (event.path("status").asString("").equals("success")) {
          transcript.succeeded();
        } else {
          transcript.failed(event.at("/error/message").asString(""));
        }
      }
      default -> {}
    }
  }
}
