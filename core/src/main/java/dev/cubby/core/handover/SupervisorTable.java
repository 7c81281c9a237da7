package dev.cubby.core.handover;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.DueReports;
import dev.cubby.sdk.Resume;
import dev.cubby.sdk.Supervision;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of supervisors, and of how reports get to them. */
final class SupervisorTable {
  /** A condition on the review {@code v}. */
  static final String SUPERVISED =
      """
      EXISTS (SELECT 1 FROM supervisors s
        WHERE s.project_id = v.project_id AND s.conversation = v.conversation AND state <> 'STOPPED')
      """;

  private static final String OF_CONVERSATION =
      "review_id IN (SELECT id FROM reviews WHERE project_id = ? AND conversation = ?)";

  private SupervisorTable() {}

  static Optional<Standing> standing(Sql db, String review) {
    return db.select(
            """
            SELECT s.*, v.status, v.expires_at, p.id AS report_id, signed_in, approved_by, delivery, acknowledged_at
            FROM reviews v JOIN supervisors s ON s.project_id = v.project_id AND s.conversation = v.conversation
            LEFT JOIN reports p ON review_id = v.id WHERE v.id = ?
            """,
            review)
        .first(row ->
            new Standing(
                row.text("provider"),
                row.textOrNull("native_id"),
                row.flag("accepts_guests"),
                Supervision.State.valueOf(row.text("state")),
                row.instant("heard_at"),
                row.orNull(
                    "report_id",
                    _ ->
                        new Standing.Progress(
                            row.flag("signed_in"),
                            row.textOrNull("approved_by"),
                            row.orNull("delivery", Resume.State::valueOf),
                            row.instantOrNull("acknowledged_at") != null))));
  }

  static boolean isSupervised(Sql db, ProjectId project, String conversation) {
    return db.select(
            "SELECT EXISTS (SELECT 1 FROM supervisors WHERE project_id = ? AND conversation = ? AND"
                + " state <> 'STOPPED')",
            project,
            conversation)
        .one(Row::asFlag);
  }

  /** False if it is new, and the project has its limit. */
  static boolean put(Sql db, ProjectId project, Supervision said, int limit, Instant now) {
    return db.execute(
            """
            INSERT INTO supervisors SELECT ?, ?, ?, ?, ?, ?, ?, ?
            WHERE (SELECT COUNT(*) FROM supervisors WHERE project_id = ? AND conversation <> ?) < ?
            ON CONFLICT (project_id, conversation) DO UPDATE SET provider = excluded.provider,
              native_id = excluded.native_id, accepts_guests = excluded.accepts_guests,
              state = excluded.state, turn = excluded.turn, heard_at = excluded.heard_at
            """,
            project,
            said.conversation(),
            said.provider(),
            said.nativeId(),
            said.acceptsGuests(),
            said.state(),
            said.turn(),
            now,
            project,
            said.conversation(),
            limit)
        > 0;
  }

  /** Returns whether that is news. */
  static boolean note(
      Sql db,
      ProjectId project,
      String conversation,
      Supervision.Delivery delivery,
      @Nullable Instant acknowledgedAt) {
    return db.execute(
            "UPDATE reports SET delivery = ?, acknowledged_at = ? WHERE id = ? AND acknowledged_at"
                + " IS NULL AND COALESCE(delivery, '') <> ? AND "
                + OF_CONVERSATION,
            delivery.state(),
            acknowledgedAt,
            delivery.reportId(),
            delivery.state(),
            project,
            conversation)
        > 0;
  }

  static int countHeld(Sql db, ProjectId project, String conversation) {
    return db.select(
            "SELECT COUNT(*) FROM reports WHERE acknowledged_at IS NULL AND NOT signed_in AND"
                + " approved_by IS NULL AND "
                + OF_CONVERSATION,
            project,
            conversation)
        .one(Row::asNumber)
        .intValue();
  }

  static List<DueReports.Due> due(
      Sql db, ProjectId project, Supervision said, int limit, Instant now) {
    return db.select(
            "SELECT id, COALESCE(read_in_turn, 0) AS turn FROM reports WHERE "
                + OF_CONVERSATION
                + " AND acknowledged_at IS NULL AND claimed_until <= ? AND (? OR signed_in OR"
                + " approved_by IS NOT NULL) ORDER BY created_at, id LIMIT ?",
            project,
            said.conversation(),
            now,
            said.acceptsGuests(),
            limit)
        .list(row ->
            new DueReports.Due(
                row.text("id"),
                row.number("turn") == 0 ? null : (Integer) (int) row.number("turn")));
  }

  static void markRead(Sql db, ProjectId project, String conversation, String report) {
    db.execute(
        "UPDATE reports SET read_in_turn = (SELECT turn FROM supervisors WHERE project_id = ? AND"
            + " conversation = ?) WHERE id = ?",
        project,
        conversation,
        report);
  }

  static void approve(Sql db, String report, String by) {
    db.execute(
        "UPDATE reports SET approved_by = ? WHERE id = ? AND approved_by IS NULL AND"
            + " acknowledged_at IS NULL",
        by,
        report);
  }

  static void dismiss(Sql db, String report, Instant now) {
    db.execute(
        "UPDATE reports SET delivery = 'DISMISSED', acknowledged_at = ? WHERE id = ? AND"
            + " approved_by IS NULL AND acknowledged_at IS NULL",
        now,
        report);
  }

  /** One stays for as long as a review needs it to say what became of its report. */
  static void forget(Sql db, Instant silentSince) {
    db.execute(
        """
        DELETE FROM supervisors WHERE heard_at < ? AND NOT EXISTS (SELECT 1 FROM reviews v
          WHERE v.project_id = supervisors.project_id AND v.conversation = supervisors.conversation)
        """,
        silentSince);
  }
}
