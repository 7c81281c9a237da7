package dev.cubby.core.execution;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of executions. */
final class ExecutionTable {
  private static final String SELECT =
      "SELECT id, sandbox_id, state, reason, timeout_ms, actor, conversation, cancelled_by,"
          + " created_at, finished_at FROM executions WHERE ";

  private ExecutionTable() {}

  static void insert(
      Sql db, ProcessId id, SandboxId sandbox, Source source, Caller caller, Instant now) {
    db.execute(
        "INSERT INTO executions VALUES (?, ?, 'QUEUED', NULL, ?, ?, ?, ?, NULL, ?, NULL)",
        id,
        sandbox,
        Json.MAPPER.writeValueAsString(source),
        source.timeoutMs(),
        caller.name(),
        caller.conversation(),
        now);
  }

  static ExecutionRow require(Sql db, SandboxId sandbox, String id) {
    return db.select(SELECT + "sandbox_id = ? AND id = ?", sandbox, id)
        .first(ExecutionTable::row)
        .orElseThrow(() ->
            CubbyException.notFound(
                "Sandbox %s has no execution \"%s\".".formatted(sandbox, Texts.abbreviate(id, 60)),
                "Pass the id exactly as it was returned, with the sandbox in which it ran."));
  }

  static ExecutionRow reread(Sql db, ExecutionRow execution) {
    return require(db, execution.sandbox(), execution.id().value());
  }

  /** Newest first, from just after the given place. */
  static List<ExecutionRow> page(
      Sql db, SandboxId sandbox, long beforeMillis, String beforeId, int limit) {
    return db.select(
            SELECT
                + "sandbox_id = ? AND (created_at, id) < (?, ?) ORDER BY created_at DESC, id DESC"
                + " LIMIT ?",
            sandbox,
            beforeMillis,
            beforeId,
            limit)
        .list(ExecutionTable::row);
  }

  /** The unfinished executions of every sandbox that {@code holder} looks after. */
  static List<ExecutionRow> open(Sql db, String holder) {
    return db.select(
            SELECT
                + "finished_at IS NULL AND (SELECT holder FROM sandboxes s WHERE s.id = sandbox_id)"
                + " = ?",
            holder)
        .list(ExecutionTable::row);
  }

  static int countOpen(Sql db, SandboxId sandbox) {
    return db.select(
            "SELECT COUNT(*) FROM executions WHERE sandbox_id = ? AND finished_at IS NULL", sandbox)
        .one(Row::asInteger);
  }

  /** Empty unless it is queued. */
  static Optional<Source> source(Sql db, ProcessId id) {
    return db.select("SELECT source FROM executions WHERE id = ? AND source IS NOT NULL", id)
        .first(row -> row.json("source", Source.class));
  }

  /** False if it has been cancelled, or has begun before. */
  static boolean begin(Sql db, ProcessId id) {
    return db.execute(
            "UPDATE executions SET state = 'RUNNING', source = NULL WHERE id = ? AND state ="
                + " 'QUEUED' AND cancelled_by IS NULL",
            id)
        > 0;
  }

  static void cancel(Sql db, ProcessId id, String actor) {
    db.execute(
        "UPDATE executions SET cancelled_by = COALESCE(cancelled_by, ?) WHERE id = ?", actor, id);
  }

  static void explain(Sql db, ProcessId id, String reason) {
    db.execute("UPDATE executions SET reason = ? WHERE id = ? AND finished_at IS NULL", reason, id);
  }

  static void finish(
      Sql db, ProcessId id, Execution.State state, @Nullable String reason, Instant now) {
    db.execute(
        "UPDATE executions SET state = ?, reason = ?, source = NULL, finished_at = ? WHERE id = ?"
            + " AND finished_at IS NULL",
        state,
        reason,
        now,
        id);
  }

  private static ExecutionRow row(Row row) {
    return new ExecutionRow(
        new ProcessId(row.text("id")),
        new SandboxId(row.text("sandbox_id")),
        Execution.State.valueOf(row.text("state")),
        row.textOrNull("reason"),
        Duration.ofMillis(row.number("timeout_ms")),
        row.text("actor"),
        row.textOrNull("conversation"),
        row.textOrNull("cancelled_by"),
        row.instant("created_at"),
        row.instantOrNull("finished_at"));
  }
}
