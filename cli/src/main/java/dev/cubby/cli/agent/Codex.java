package dev.cubby.cli.agent;

import dev.cubby.core.settings.Launch;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Runs codex exec. */
final class Codex implements Driver {
  private static final String ENDPOINT = "OPENAI_BASE_URL";

  @Override
  public List<String> keyVariables() {
    return List.of("CODEX_API_KEY", "OPENAI_API_KEY");
  }

  @Override
  public List<String> savedVariables() {
    return List.of(ENDPOINT);
  }

  @Override
  public String homeVariable() {
    return "CODEX_HOME";
  }

  @Override
  public List<String> prepare(Launch launch) throws IOException {
    Setup setup = launch.setup();
    Files.writeString(launch.home().resolve("config.toml"), config(launch));
    List<String> arguments = new ArrayList<>(List.of("exec", "--json", "--skip-git-repo-check"));
    if (setup.model() != null) {
      arguments.add("--model=" + setup.model());
    }
    if (launch.nativeId() != null) {
      arguments.addAll(List.of("resume", launch.nativeId()));
    }
    arguments.add("-");
    return arguments;
  }

  /** Events of the type error also occur in turns that succeed. */
  @Override
  public void hear(JsonNode event, Transcript transcript) {
    switch (event.path("type").asString("")) {
      case "thread.started" -> transcript.began(event.path("thread_id").asString(""));
      case "turn.completed" -> transcript.succeeded();
      case "turn.failed" -> transcript.failed(event.at("/error/message").asString(""));
      case "item.completed" -> {
        if (event.at("/item/type").asString("").equals("agent_message")) {
          transcript.said(event.at("/item/text").asString(""));
        }
      }
      default -> {}
    }
  }

  /** A snapshot of the shell would put its variables, and so the keys, on disk. */
  private static String config(Launch launch) {
    String endpoint = launch.setup().variables().get(ENDPOINT);
    String provider =
        endpoint == null
            ? ""
            : """
            model_provider = "custom"
            model_providers.custom = { name = "custom", wire_api = "responses", env_key = "CODEX_API_KEY", base_url = %s }
            """
                .formatted(toml(endpoint));
    String mode =
        switch (launch.setup().permissions()) {
          case READ -> "read-only";
          case EDIT -> "workspace-write";
          case FULL -> "danger-full-access";
        };
    return """
    approval_policy = "never"
    sandbox_mode = "%s"
    features.shell_snapshot = false
    shell_environment_policy.ignore_default_excludes = false
    %s
    [mcp_servers.cubby]
    command = %s
    args = %s
    env_vars = %s
    required = true
    default_tools_approval_mode = "approve"
    startup_timeout_sec = 60
    tool_timeout_sec = 3600
    """
        .formatted(
            mode,
            provider,
            toml(launch.program()),
            toml(launch.programArguments()),
            toml(launch.passed()));
  }

  /** JSON's strings and lists are also TOML's. */
  private static String toml(Object value) {
    return Json.MAPPER.writeValueAsString(value);
  }
}
