package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.sdk.ProcessStatus;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A command as stored.
 *
 * @param reason why Cubby ended it or lost it
 * @param drained whether its whole tree is gone, so that no more output can come
 * @param end how much it has written
 */
record ProcessRow(
    ProcessId id,
    SandboxId sandbox,
    StepId step,
    String command,
    boolean background,
    ProcessStatus status,
    @Nullable String reason,
    @Nullable Integer exitCode,
    boolean outOfMemory,
    boolean drained,
    Instant startedAt,
    @Nullable Instant finishedAt,
    OutputCursor end) {

  boolean isRunning() {
    return status == ProcessStatus.RUNNING;
  }
}
