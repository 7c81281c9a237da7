package dev.cubby.core.build;

import dev.cubby.core.id.SandboxId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A build that runs, as stored for whichever server sees it end.
 *
 * @param inputs their fingerprint at {@code began}; empty if they could not be read
 * @param obstacle why it cannot be cached, if that was known from the start
 * @param deleted the paths of {@code out} that held something before it
 */
record Run(
    SandboxId sandbox,
    String user,
    Layout layout,
    String inputs,
    Instant began,
    @Nullable String obstacle,
    List<String> deleted) {

  Run hinderedBy(String reason) {
    return new Run(sandbox, user, layout, inputs, began, reason, deleted);
  }

  Run deleting(List<String> paths) {
    return new Run(sandbox, user, layout, inputs, began, obstacle, paths);
  }
}
