package dev.cubby.core.shell;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.util.List;

/** The SQL by which a failed sandbox stays listed until it is destroyed. */
final class ShellTable {
  private static final String FAILED = "status IN ('FAILED', 'INTERRUPTED')";

  private ShellTable() {}

  /** Newest first. */
  static List<SandboxId> undestroyed(Sql db, ProjectId project, int limit) {
    return db.select(
            "SELECT id FROM sandboxes s WHERE project_id = ? AND (ended_at IS NULL OR ("
                + FAILED
                + " AND NOT EXISTS (SELECT 1 FROM dismissed_sandboxes d WHERE d.id = s.id))) ORDER"
                + " BY created_at DESC, id DESC LIMIT ?",
            project,
            limit)
        .list(row -> new SandboxId(row.asText()));
  }

  /** Does nothing unless the sandbox has failed. */
  static void dismiss(Sql db, SandboxId id) {
    db.execute(
        "INSERT INTO dismissed_sandboxes SELECT id FROM sandboxes WHERE id = ? AND "
            + FAILED
            + " ON CONFLICT DO NOTHING",
        id);
  }

  static boolean isDismissed(Sql db, SandboxId id) {
    return db.select("SELECT EXISTS (SELECT 1 FROM dismissed_sandboxes WHERE id = ?)", id)
        .one(Row::asFlag);
  }
}
