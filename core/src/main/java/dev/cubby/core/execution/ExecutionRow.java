package dev.cubby.core.execution;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Execution;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An execution as stored, without its source.
 *
 * @param cancelledBy who asked for it to end, if anyone has
 */
record ExecutionRow(
    ProcessId id,
    SandboxId sandbox,
    Execution.State state,
    @Nullable String reason,
    Duration timeout,
    String actor,
    @Nullable String conversation,
    @Nullable String cancelledBy,
    Instant createdAt,
    @Nullable Instant finishedAt) {}
