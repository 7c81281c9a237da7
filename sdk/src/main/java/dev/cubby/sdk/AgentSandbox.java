package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where the project's agent lives. */
public record AgentSandbox(
    @Doc("A preset's name, or custom. Absent if the owner has configured no agent.")
        @Nullable String agent,
    @Doc("Absent if it has no unfinished sandbox; the next prompt then starts one.")
        @Nullable String sandboxId,
    @Nullable SandboxStatus status,
    @Nullable String dashboardUrl,
    @Doc("What the next sandbox starts from.") @Nullable Snapshot snapshot,
    @Doc("The latest 20, newest first, without their output.") List<PromptResult> prompts) {}
