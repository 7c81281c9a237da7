package dev.cubby.core.log;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.LogEntry;
import org.jspecify.annotations.Nullable;

/**
 * Who reports entries.
 *
 * @param sandbox null for entries of the project as a whole
 */
public record Origin(
    ProjectId project,
    @Nullable SandboxId sandbox,
    LogEntry.Source source,
    @Nullable String service,
    @Nullable ProcessId process) {

  /** What its entries share their room and their rate with. */
  String shelf() {
    return sandbox == null ? project.value() : sandbox.value();
  }
}
