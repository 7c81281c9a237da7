package dev.cubby.core.prompt;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.util.List;
import java.util.Optional;

/** The SQL of prompts and of agents' sandboxes. What changes either needs the admission's lock. */
final class PromptTable {
  private PromptTable() {}

  /** Empty unless it can still be used. */
  static Optional<SandboxRow> sandbox(Sql db, ProjectId project) {
    return db.select("SELECT sandbox_id FROM agent_sandboxes WHERE project_id = ?", project)
        .first(row -> new SandboxId(row.asText()))
        .flatMap(id -> SandboxTable.find(db, id))
        .filter(sandbox -> !sandbox.isOver());
  }

  static void setSandbox(Sql db, ProjectId project, SandboxId sandbox) {
    db.execute(
        "INSERT INTO agent_sandboxes VALUES (?, ?) ON CONFLICT (project_id) DO UPDATE SET"
            + " sandbox_id = excluded.sandbox_id",
        project,
        sandbox);
  }

  static void clearSandbox(Sql db, ProjectId project) {
    db.execute("DELETE FROM agent_sandboxes WHERE project_id = ?", project);
  }

  static void insert(Sql db, PromptRow prompt) {
    db.execute(
        """
        INSERT INTO prompts VALUES (?, ?, ?,
          (SELECT COALESCE(MAX(ordinal), 0) + 1 FROM prompts WHERE project_id = ?), ?, ?, ?, ?, NULL)
        """,
        prompt.id(),
        prompt.project(),
        prompt.sandbox(),
        prompt.project(),
        prompt.excerpt(),
        prompt.key(),
        prompt.created(),
        prompt.restored());
  }

  static Optional<PromptRow> find(Sql db, ProcessId id) {
    return db.select("SELECT * FROM prompts WHERE id = ?", id).first(PromptTable::row);
  }

  /** Newest first, and without commands. */
  static List<PromptRow> latest(Sql db, ProjectId project, int limit) {
    return db.select(
            "SELECT * FROM prompts WHERE project_id = ? AND excerpt IS NOT NULL ORDER BY ordinal"
                + " DESC LIMIT ?",
            project,
            limit)
        .list(PromptTable::row);
  }

  /** How many unfinished prompts of its sandbox came before it. */
  static int countAhead(Sql db, ProcessId id) {
    return db.select(
            """
            SELECT COUNT(*) FROM prompts own
            JOIN executions e ON e.sandbox_id = own.sandbox_id AND e.finished_at IS NULL
            JOIN prompts other ON other.id = e.id WHERE own.id = ? AND other.ordinal < own.ordinal
            """,
            id)
        .one(Row::asInteger);
  }

  /** False if it has one, or if the agent has since been reset or moved to another sandbox. */
  static boolean setSnapshot(Sql db, PromptRow prompt, SnapshotId snapshot) {
    return db.execute(
            "UPDATE prompts SET snapshot_id = ? WHERE id = ? AND snapshot_id IS NULL AND sandbox_id"
                + " IN (SELECT sandbox_id FROM agent_sandboxes)",
            snapshot,
            prompt.id())
        > 0;
  }

  private static PromptRow row(Row row) {
    return new PromptRow(
        new ProcessId(row.text("id")),
        new ProjectId(row.text("project_id")),
        new SandboxId(row.text("sandbox_id")),
        row.textOrNull("excerpt"),
        row.text("key_id"),
        row.flag("created"),
        row.flag("restored"),
        row.textOrNull("snapshot_id"));
  }
}
