package dev.cubby.core.shell;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** One command as the shell toolset shows it, with the output that no earlier call returned. */
public record Session(
    Status status,
    @JsonProperty("session_id") String id,
    @Doc("Once it has exited: 124 after a timeout. Absent if the outcome is unknown.")
        @JsonProperty("exit_code")
        @Nullable Integer exitCode,
    @Doc("Whether more output is waiting for bash_poll, also after the command has exited.")
        @JsonProperty("has_more_output")
        boolean more,
    @Nullable String message,
    @Doc("New output only: stdout and stderr in the order written, as plain text.") String output) {
  /** However a command ends, it has exited. */
  public enum Status {
    RUNNING,
    EXITED
  }
}
