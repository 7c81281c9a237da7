package dev.cubby.core.shell;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.sdk.Workspace;
import dev.cubby.sdk.internal.Doc;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A sandbox as the shell toolset shows it. */
public record ShellSandbox(
    String id,
    Status status,
    @Doc("Why it is still being created, or why it ended.") @Nullable String statusReason,
    @Doc("Where its files are kept. Without one, they end with the sandbox.")
        @Nullable Workspace workspace,
    Instant createdAt,
    Instant lastActivityAt,
    @Doc("When it will be destroyed, unless it is used first.") @Nullable Instant expiresAt,
    String memory,
    @Doc("Where a person watches it.") String dashboardUrl,
    @Doc("On a dry run: what would be gone.") @Nullable String wouldLose,
    @Doc("The owner's instructions for work in sandboxes. Follow them.")
        @JsonProperty("sandbox_instructions")
        @Nullable String instructions) {
  /** A sandbox that rests counts as running, since the next command wakes it. */
  public enum Status {
    CREATING,
    RUNNING,
    DESTROYING,
    DESTROYED,
    FAILED
  }
}
