package dev.cubby.core.handover;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.service.GuestKeys;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Review;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The SQL of reviews. One past its time reads as expired, whether that has been stored or not. */
final class ReviewTable {
  private static final String ROWS =
      "SELECT v.*, p.id AS report_id, notes, author, signed_in FROM reviews v LEFT JOIN reports p"
          + " ON review_id = v.id WHERE ";

  private ReviewTable() {}

  static Optional<ReviewRow> find(Sql db, String id, Instant now) {
    return where(db, now, "v.id = ?", id).stream().findFirst();
  }

  static List<ReviewRow> pending(Sql db, ProjectId project, Instant now) {
    return where(
        db,
        now,
        "project_id = ? AND status = 'PENDING' AND expires_at > ? ORDER BY v.created_at DESC, v.id",
        project,
        now);
  }

  /** Those that are over, the latest first. */
  static List<ReviewRow> past(Sql db, ProjectId project, int limit, Instant now) {
    return where(
        db,
        now,
        "project_id = ? AND (status <> 'PENDING' OR expires_at <= ?) ORDER BY"
            + " COALESCE(p.created_at, v.created_at) DESC, v.id LIMIT ?",
        project,
        now,
        limit);
  }

  /** Those whose reports a supervisor has yet to deliver, the latest first. */
  static List<ReviewRow> undelivered(Sql db, ProjectId project, int limit, Instant now) {
    return where(
        db,
        now,
        "project_id = ? AND p.id IS NOT NULL AND acknowledged_at IS NULL AND "
            + SupervisorTable.SUPERVISED
            + "ORDER BY p.created_at DESC, v.id LIMIT ?",
        project,
        limit);
  }

  /** Of the pending ones. */
  static List<String> askerKeys(Sql db) {
    return db.select("SELECT DISTINCT asker_key FROM reviews WHERE status = 'PENDING'")
        .list(Row::asText);
  }

  /** The pending ones, the latest first. */
  static List<ReviewRow> askedWith(Sql db, String key, Instant now) {
    return where(
        db,
        now,
        "asker_key = ? AND status = 'PENDING' AND expires_at > ? ORDER BY v.created_at DESC, v.id",
        key,
        now);
  }

  static List<ReviewRow> overdue(Sql db, Instant now) {
    return where(db, now, "status = 'PENDING' AND expires_at <= ?", now);
  }

  static void add(Sql db, ReviewRow review) {
    db.execute(
        "INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        review.id(),
        review.project(),
        review.sandbox(),
        review.sandboxName(),
        review.status(),
        review.what(),
        review.service(),
        review.guestKey(),
        review.askedBy(),
        review.askerKey(),
        review.conversation(),
        review.createdAt(),
        review.expiresAt());
  }

  /** Ends a pending review, and its way into the app. False if it had ended before. */
  static boolean close(Sql db, ReviewRow review, Review.Status status) {
    if (review.guestKey() != null) {
      GuestKeys.remove(db, review.guestKey());
    }
    return db.execute(
            "UPDATE reviews SET status = ? WHERE id = ? AND status = 'PENDING'",
            status,
            review.id())
        > 0;
  }

  static void forget(Sql db, Instant expiredBefore) {
    db.execute("DELETE FROM reviews WHERE expires_at < ?", expiredBefore);
  }

  private static List<ReviewRow> where(Sql db, Instant now, String condition, Object... values) {
    return db.select(ROWS + condition, values).list(row -> row(row, now));
  }

  private static ReviewRow row(Row row, Instant now) {
    Review.Status stored = Review.Status.valueOf(row.text("status"));
    Instant expiresAt = row.instant("expires_at");
    return new ReviewRow(
        row.text("id"),
        new ProjectId(row.text("project_id")),
        new SandboxId(row.text("sandbox_id")),
        row.textOrNull("sandbox_name"),
        stored == Review.Status.PENDING && !expiresAt.isAfter(now) ? Review.Status.EXPIRED : stored,
        row.text("what"),
        row.textOrNull("service"),
        row.textOrNull("guest_key"),
        row.text("asked_by"),
        row.text("asker_key"),
        row.textOrNull("conversation"),
        row.instant("created_at"),
        expiresAt,
        row.orNull(
            "report_id",
            id ->
                new ReviewRow.Reply(
                    id, row.textOrNull("notes"), row.textOrNull("author"), row.flag("signed_in"))));
  }
}
