package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import tools.jackson.databind.JsonNode;

/** Calls each operation on the project's agent, and leaves it no sandbox. */
final class PromptOperations {
  private PromptOperations() {}

  static void callAll(OpenApiTest api) throws Exception {
    JsonNode sent = api.call("prompt", "", "{\"prompt\": \"hello\"}");
    api.parameters.put("{execId}", sent.get("execId").asString());
    assertThat(api.call("getPrompt", "?waitSec=60", "").get("stdout").asString())
        .isEqualTo("hello");
    assertThat(api.call("getAgentSandbox", "", "").has("snapshot")).isTrue();
    JsonNode command = api.call("runAgentCommand", "", "{\"command\": \"true\"}");
    api.sandbox(command.get("sandboxId").asString())
        .execution(command.get("execId").asString())
        .await();
    assertThat(api.call("resetAgentSandbox", "?dryRun", "").has("wouldLose")).isTrue();
    api.call("resetAgentSandbox", "", "");
  }
}
