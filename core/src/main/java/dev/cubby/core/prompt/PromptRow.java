package dev.cubby.core.prompt;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import org.jspecify.annotations.Nullable;

/**
 * A prompt, or a command in a copy of the agent's files, as stored beside its execution.
 *
 * @param excerpt null for a command
 * @param key the id of its caller's key, membership or grant
 * @param snapshot the one that was taken after it
 */
record PromptRow(
    ProcessId id,
    ProjectId project,
    SandboxId sandbox,
    @Nullable String excerpt,
    String key,
    boolean created,
    boolean restored,
    @Nullable String snapshot) {}
