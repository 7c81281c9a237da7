package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A job in a sandbox. Its source is never returned. */
public record Execution(
    @Doc("Also the execId of its command, once it runs.") String id,
    State state,
    @Doc("Why it has this state, where the exit code does not say.") @Nullable String reason,
    @Nullable Integer exitCode,
    @Doc("Whether the middle of stdout or stderr was left out. Its stream has more.")
        boolean truncated,
    String sandboxId,
    String dashboardUrl,
    @Nullable String stepId,
    Instant createdAt,
    @Nullable Instant startedAt,
    @Nullable Instant finishedAt,
    @Doc("On a dry run: what a cancel would end.") @Nullable String wouldLose,
    @Doc("So far, as clean text; 64 KiB unless the owner changed that. Empty in a list.")
        String stdout,
    String stderr) {

  /** Where an execution is. The last four are final. */
  public enum State {
    /** Waiting for its sandbox. */
    QUEUED,
    RUNNING,
    /** It exited with 0. */
    SUCCEEDED,
    FAILED,
    TIMED_OUT,
    CANCELLED;

    public boolean isFinal() {
      return this != QUEUED && this != RUNNING;
    }
  }

  /** Also for a state that this client does not know. */
  boolean hasEnded() {
    return state == null ? finishedAt != null : state.isFinal();
  }
}
