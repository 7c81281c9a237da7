package dev.cubby.core.handover;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.Sql;
import java.time.Instant;

/** Records on a sandbox's timeline what people did about it. */
final class Timeline {
  private Timeline() {}

  /**
   * The agent then has a whole idle period in which to come back. Does nothing if the sandbox has
   * been forgotten.
   */
  static void note(Sql db, SandboxId sandbox, NewStep step, Instant now) {
    SandboxTable.lock(db, sandbox);
    SandboxTable.find(db, sandbox)
        .ifPresent(row -> {
          if (!row.isOver()) {
            SandboxTable.touch(db, sandbox, now);
          }
          StepTable.add(db, sandbox, step, now);
        });
  }

  static String title(SandboxRow sandbox) {
    return requireNonNullElse(sandbox.name(), sandbox.id().value());
  }
}
