package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One turn of the project's agent. It is also an execution of its sandbox. */
public record PromptResult(
    Execution.State state,
    boolean stillRunning,
    @Doc("Absent until the agent ends.") @Nullable Integer exitCode,
    @Doc("What happened and what to do next, when that is not plain.") @Nullable String message,
    @Doc("Present if the agent did not run to its end: it timed out, was cancelled or never began.")
        @Nullable Problem problem,
    String sandboxId,
    String execId,
    @Doc("Whether the sandbox was started for this prompt.") boolean created,
    @Doc("Whether it was started for this prompt from the agent's snapshot.") boolean restored,
    @Doc("The id of the snapshot that was taken after it succeeded.") @Nullable String snapshot,
    String dashboardUrl,
    Instant createdAt,
    @Doc("The first 500 characters of the prompt.") String prompt,
    @Doc("Whether the middle of stdout or stderr was left out. Read the log for the rest.")
        boolean truncated,
    @Doc("So far, as clean text. Empty in a list.") String stdout,
    String stderr) {}
