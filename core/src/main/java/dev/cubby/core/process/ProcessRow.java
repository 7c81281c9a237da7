package dev.cubby.core.process;

import dev.cubby.core.guest.OutputCursor;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.sdk.ProcessStatus;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A command as stored.
 *
 * @param service the service that it runs, if Cubby started it for one
 * @param tethered whether it needs the server that started it: for an attached caller, or for input
 *     that is still to be fed
 * @param reason why Cubby ended it or lost it
 * @param sawMemoryKill whether the kernel killed any process of the sandbox while it ran
 * @param drained whether its whole tree is gone, so that no more output can come
 * @param end how much it has written
 */
record ProcessRow(
    ProcessId id,
    SandboxId sandbox,
    StepId step,
    String command,
    @Nullable String service,
    boolean background,
    boolean tethered,
    ProcessStatus status,
    @Nullable String reason,
    @Nullable String refusal,
    @Nullable Integer exitCode,
    boolean sawMemoryKill,
    boolean drained,
    Instant startedAt,
    @Nullable Instant finishedAt,
    OutputCursor end) {

  boolean outOfMemory() {
    return sawMemoryKill && status == ProcessStatus.EXITED && Objects.equals(exitCode, 137);
  }

  boolean isRunning() {
    return status == ProcessStatus.RUNNING;
  }
}
