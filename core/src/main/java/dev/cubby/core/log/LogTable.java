package dev.cubby.core.log;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.LogEntry;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The SQL of log entries. */
final class LogTable {
  private LogTable() {}

  /** Which entries a reader wants. */
  record Filter(ProjectId project, @Nullable SandboxId sandbox, Instant since) {
    boolean covers(Origin origin) {
      return origin.project().equals(project)
          && (sandbox == null || sandbox.equals(origin.sandbox()));
    }

    private String condition() {
      return sandbox == null
          ? "project_id = ? AND logged_at >= ?"
          : "sandbox_id = ? AND logged_at >= ?";
    }

    private Object owner() {
      return sandbox == null ? project : sandbox;
    }
  }

  /** An entry with its place in its project's log. */
  record Numbered(long number, LogEntry entry) {}

  /** Returns the first one's number. The shelf keeps its newest {@code keepBytes}. */
  static long append(Sql db, Origin origin, List<Draft> drafts, Instant now, long keepBytes) {
    long first =
        db.select(
                    "INSERT INTO log_counts VALUES (?, ?) ON CONFLICT (project_id) DO UPDATE SET"
                        + " entries = log_counts.entries + excluded.entries RETURNING entries",
                    origin.project(),
                    drafts.size())
                .one(Row::asNumber)
            - drafts.size()
            + 1;
    long end =
        db.select(
                "SELECT COALESCE(MAX(end_offset), 0) FROM log_entries WHERE shelf = ?",
                origin.shelf())
            .one(Row::asNumber);
    long number = first;
    for (Draft draft : drafts) {
      end += draft.bytes();
      Signature signature =
          draft.isError() ? Signature.of(origin, draft.message(), draft.stack()) : null;
      db.execute(
          "INSERT INTO log_entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          origin.project(),
          number++,
          origin.sandbox(),
          origin.shelf(),
          end,
          now,
          draft.level(),
          origin.source(),
          origin.service(),
          origin.process(),
          draft.message(),
          draft.stack(),
          signature == null ? null : signature.location(),
          draft.url(),
          signature == null ? null : signature.fingerprint(),
          needsResolving(origin, draft));
    }
    db.execute(
        "DELETE FROM log_entries WHERE shelf = ? AND end_offset <= ?",
        origin.shelf(),
        end - keepBytes);
    return first;
  }

  static boolean needsResolving(Origin origin, Draft draft) {
    return draft.isError() && draft.stack() != null && origin.sandbox() != null;
  }

  /** Whether one of the entries since {@code since} still waits for its stack. */
  static boolean isResolving(Sql db, Filter filter, Instant since) {
    return db.select(
            "SELECT EXISTS (SELECT 1 FROM log_entries WHERE resolving AND project_id = ? AND "
                + filter.condition()
                + ")",
            filter.project(),
            filter.owner(),
            since)
        .one(Row::asFlag);
  }

  static void markResolved(Sql db, Origin origin, long number) {
    db.execute(
        "UPDATE log_entries SET resolving = FALSE WHERE project_id = ? AND number = ?",
        origin.project(),
        number);
  }

  static void setStack(Sql db, Origin origin, long number, Draft draft) {
    Signature signature = Signature.of(origin, draft.message(), draft.stack());
    db.execute(
        "UPDATE log_entries SET stack = ?, location = ?, fingerprint = ? WHERE project_id = ? AND"
            + " number = ?",
        draft.stack(),
        signature.location(),
        signature.fingerprint(),
        origin.project(),
        number);
  }

  static long latest(Sql db, ProjectId project) {
    return db.select("SELECT entries FROM log_counts WHERE project_id = ?", project)
        .first(Row::asNumber)
        .orElse(0L);
  }

  /** Newest first. */
  static List<Numbered> before(Sql db, Filter filter, long number, int limit) {
    return db.select(
            "SELECT * FROM log_entries WHERE "
                + filter.condition()
                + " AND number < ? ORDER BY number DESC LIMIT ?",
            filter.owner(),
            filter.since(),
            number,
            limit)
        .list(row -> entry(row, null, null));
  }

  /** Oldest first. */
  static List<Numbered> after(Sql db, Filter filter, long number, int limit) {
    return db.select(
            "SELECT * FROM log_entries WHERE "
                + filter.condition()
                + " AND number > ? ORDER BY number LIMIT ?",
            filter.owner(),
            filter.since(),
            number,
            limit)
        .list(row -> entry(row, null, null));
  }

  /** The last error of each kind, newest first. */
  static List<Numbered> errorsBefore(Sql db, Filter filter, long number, int limit) {
    return db.select(
            "SELECT e.*, times, first_at FROM (SELECT MAX(number) AS last, COUNT(*) AS times,"
                + " MIN(logged_at) AS first_at FROM log_entries WHERE fingerprint IS NOT NULL AND "
                + filter.condition()
                + " GROUP BY fingerprint) kinds JOIN log_entries e ON e.project_id = ? AND e.number"
                + " = last WHERE last < ? ORDER BY last DESC LIMIT ?",
            filter.owner(),
            filter.since(),
            filter.project(),
            number,
            limit)
        .list(row -> entry(row, row.number("times"), row.instant("first_at")));
  }

  static void forgetLoose(Sql db, Instant limit) {
    db.execute("DELETE FROM log_entries WHERE sandbox_id IS NULL AND logged_at < ?", limit);
  }

  private static Numbered entry(Row row, @Nullable Long count, @Nullable Instant firstAt) {
    return new Numbered(
        row.number("number"),
        new LogEntry(
            row.instant("logged_at"),
            LogEntry.Level.valueOf(row.text("level")),
            LogEntry.Source.valueOf(row.text("source")),
            row.textOrNull("sandbox_id"),
            row.textOrNull("service"),
            row.text("message"),
            row.textOrNull("location"),
            row.textOrNull("stack"),
            row.textOrNull("url"),
            row.textOrNull("process_id"),
            count,
            firstAt));
  }
}
