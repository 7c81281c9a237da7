package dev.cubby.core.sandbox;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.SandboxStatus;
import java.time.Instant;
import java.util.List;

/** The SQL of idleness. */
final class IdleTable {
  /**
   * A command that someone waits for, or another job. It keeps a sandbox awake, but cannot wake a
   * frozen one.
   */
  static final String IN_FOREGROUND =
      """
      (status = 'READY' AND (EXISTS (SELECT 1 FROM processes p WHERE p.sandbox_id = sandboxes.id
        AND NOT drained AND p.status = 'RUNNING' AND NOT background)
        OR EXISTS (SELECT 1 FROM turns t WHERE t.sandbox_id = sandboxes.id)
        OR EXISTS (SELECT 1 FROM takeovers o WHERE o.sandbox_id = sandboxes.id AND o.status = 'WAITING')))
      """;

  /** It may freeze meanwhile, but is neither parked nor ended for idleness. */
  static final String IN_REVIEW =
      "EXISTS (SELECT 1 FROM reviews r WHERE r.sandbox_id = sandboxes.id AND r.status = 'PENDING')";

  private static final String QUIET =
      "last_used_at <= ? AND busy_at <= ? AND NOT "
          + IN_FOREGROUND
          + " AND NOT (status = 'FROZEN' AND "
          + IN_REVIEW
          + ")";

  private IdleTable() {}

  /** Those in which nothing has happened after {@code since}. */
  static List<SandboxRow> quiet(Sql db, String holder, SandboxStatus status, Instant since) {
    return SandboxTable.where(
        db, "status = ? AND holder = ? AND " + QUIET, status, holder, since, since);
  }

  static boolean isQuiet(Sql db, SandboxId id, Instant since) {
    return !SandboxTable.where(db, "id = ? AND " + QUIET, id, since, since).isEmpty();
  }

  static boolean isInReview(Sql db, SandboxId id) {
    return !SandboxTable.where(db, "id = ? AND " + IN_REVIEW, id).isEmpty();
  }

  /** Those that were frozen just as a call, which had seen them ready, began to act. */
  static List<SandboxRow> stirred(Sql db, String holder) {
    return SandboxTable.where(db, "status = 'FROZEN' AND holder = ? AND stirred", holder);
  }

  /** Keeps a sandbox from resting, and renews no deadline. */
  static void markBusy(Sql db, SandboxId id, Instant now) {
    db.execute("UPDATE sandboxes SET busy_at = ? WHERE id = ?", now, id);
  }

  static boolean hasProcesses(Sql db, SandboxId id) {
    return db.select(
            "SELECT EXISTS (SELECT 1 FROM processes WHERE sandbox_id = ? AND NOT drained)", id)
        .one(Row::asFlag);
  }
}
