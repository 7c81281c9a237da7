package dev.cubby.core.interpreter;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CodeContext;
import java.util.List;
import java.util.Optional;

/** The SQL of contexts and their cells. */
final class ContextTable {
  private ContextTable() {}

  static List<ContextRow> of(Sql db, SandboxId sandbox) {
    return db.select(
            "SELECT * FROM code_contexts WHERE sandbox_id = ? ORDER BY created_at, name", sandbox)
        .list(ContextTable::row);
  }

  static void insert(Sql db, ContextRow context) {
    CodeContext shown = context.shown();
    db.execute(
        "INSERT INTO code_contexts VALUES (?, ?, ?, ?, ?, FALSE, ?)",
        context.sandbox(),
        shown.name(),
        shown.language(),
        shown.cwd(),
        context.user(),
        shown.createdAt());
  }

  static void setHasState(Sql db, ContextRow context, boolean has) {
    db.execute(
        "UPDATE code_contexts SET has_state = ? WHERE sandbox_id = ? AND name = ?",
        has,
        context.sandbox(),
        context.shown().name());
  }

  static void delete(Sql db, ContextRow context) {
    db.execute(
        "DELETE FROM code_contexts WHERE sandbox_id = ? AND name = ?",
        context.sandbox(),
        context.shown().name());
  }

  static void addCell(Sql db, ContextRow context, ProcessId cell) {
    db.execute(
        "INSERT INTO code_cells SELECT ?, sandbox_id, name FROM code_contexts WHERE sandbox_id = ?"
            + " AND name = ?",
        cell,
        context.sandbox(),
        context.shown().name());
    setHasState(db, context, true);
  }

  static Optional<ContextRow> ofCell(Sql db, SandboxId sandbox, ProcessId cell) {
    return db.select(
            "SELECT x.* FROM code_cells c JOIN code_contexts x ON x.sandbox_id = c.sandbox_id AND"
                + " x.name = c.context WHERE c.sandbox_id = ? AND c.process_id = ?",
            sandbox,
            cell)
        .first(ContextTable::row);
  }

  static Optional<ProcessId> latestCell(Sql db, ContextRow context) {
    return db.select(
            "SELECT p.id FROM code_cells c JOIN processes p ON p.id = c.process_id WHERE"
                + " c.sandbox_id = ? AND c.context = ? ORDER BY p.ordinal DESC LIMIT 1",
            context.sandbox(),
            context.shown().name())
        .first(row -> new ProcessId(row.asText()));
  }

  private static ContextRow row(Row row) {
    return new ContextRow(
        new SandboxId(row.text("sandbox_id")),
        new CodeContext(
            row.text("name"),
            row.text("language"),
            row.text("directory"),
            row.instant("created_at")),
        row.text("account"),
        row.flag("has_state"));
  }
}
