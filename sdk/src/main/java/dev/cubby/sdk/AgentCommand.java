package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;

/** A command that has been accepted. It is an execution of a sandbox that ends with it. */
public record AgentCommand(
    String sandboxId,
    String execId,
    @Doc("Whether the sandbox starts from the agent's snapshot. False while there is none.")
        boolean restored,
    String dashboardUrl) {}
