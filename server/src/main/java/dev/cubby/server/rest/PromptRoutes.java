package dev.cubby.server.rest;

import dev.cubby.core.prompt.Prompts;
import dev.cubby.sdk.AgentCommand;
import dev.cubby.sdk.AgentCommandRequest;
import dev.cubby.sdk.AgentSandbox;
import dev.cubby.sdk.PromptRequest;
import dev.cubby.sdk.PromptResult;
import dev.cubby.sdk.Removal;
import dev.cubby.server.rest.ExecutionRoutes.Await;
import dev.cubby.server.rest.SandboxRoutes.DryRun;
import java.util.List;

/** The routes of the project's agent. */
final class PromptRoutes {
  private PromptRoutes() {}

  static List<Route> of(Prompts prompts) {
    return List.of(
        Route.of(
                "POST /v1/prompts",
                "prompt",
                "Prompt the project's agent in its lasting sandbox. Stream or cancel the turn as an"
                    + " execution.")
            .body(PromptRequest.class)
            .returns(
                PromptResult.class,
                call -> prompts.send(call.caller(), call.body(PromptRequest.class))),
        Route.of(
                "GET /v1/prompts/{execId}",
                "getPrompt",
                "Describe a prompt with the agent's output so far.")
            .query(Await.class)
            .returns(
                PromptResult.class,
                call ->
                    prompts.get(
                        call.caller(), call.path("execId"), call.query(Await.class).waitSec())),
        Route.of(
                "GET /v1/agent-sandbox",
                "getAgentSandbox",
                "Describe the agent's sandbox, its snapshot and its latest prompts.")
            .returns(AgentSandbox.class, call -> prompts.status(call.caller())),
        Route.of(
                "DELETE /v1/agent-sandbox",
                "resetAgentSandbox",
                "Stop the agent's sandbox and delete its snapshot, so that the next prompt starts"
                    + " afresh.")
            .query(DryRun.class)
            .returns(
                Removal.class,
                call -> prompts.reset(call.caller(), call.query(DryRun.class).isSet())),
        Route.of(
                "POST /v1/agent-sandbox/commands",
                "runAgentCommand",
                "Begin a command in a new sandbox from the agent's snapshot, which ends with it."
                    + " Follow it as an execution.")
            .body(AgentCommandRequest.class)
            .returns(
                AgentCommand.class,
                call -> prompts.run(call.caller(), call.body(AgentCommandRequest.class))));
  }
}
