package dev.cubby.core.handover;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.Secrets;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.LogEntry;
import dev.cubby.sdk.Report;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The SQL of reports. */
final class ReportTable {
  static final String ROWS =
      """
      SELECT p.*, v.status, v.what, v.sandbox_id, v.conversation FROM reports p JOIN reviews v ON v.id = review_id
      WHERE project_id = ? AND
      """;

  private ReportTable() {}

  @SuppressWarnings("ArrayRecordComponent") // Handed on without a copy; never compared.
  record NewScreenshot(@Nullable String note, String type, byte[] image) {}

  static void add(
      Sql db,
      String review,
      ReviewRow.Reply reply,
      List<NewScreenshot> screenshots,
      List<LogEntry> pageErrors,
      Instant now) {
    db.execute(
        "INSERT INTO reports (id, review_id, notes, author, signed_in, page_errors, created_at)"
            + " VALUES (?, ?, ?, ?, ?, ?, ?)",
        reply.reportId(),
        review,
        reply.notes(),
        reply.author(),
        reply.signedIn(),
        Json.MAPPER.writeValueAsString(pageErrors),
        now);
    for (int at = 0; at < screenshots.size(); at++) {
      NewScreenshot each = screenshots.get(at);
      db.execute(
          "INSERT INTO report_screenshots VALUES (?, ?, ?, ?, ?, ?)",
          reply.reportId(),
          at + 1,
          each.note(),
          each.type(),
          each.image().length,
          each.image());
    }
  }

  static long screenshotBytes(Sql db, ProjectId project) {
    return db.select(
            """
            SELECT COALESCE(SUM(bytes), 0) FROM report_screenshots JOIN reports p ON p.id = report_id
            JOIN reviews v ON v.id = review_id WHERE project_id = ?
            """,
            project)
        .one(Row::asNumber);
  }

  static List<Report.Screenshot> screenshots(Sql db, String report) {
    return db.select(
            "SELECT number, note, type, bytes FROM report_screenshots WHERE report_id = ? ORDER BY"
                + " number",
            report)
        .list(row ->
            new Report.Screenshot(
                (int) row.number("number"),
                row.textOrNull("note"),
                row.text("type"),
                row.number("bytes")));
  }

  /** Whether the report has just these. */
  static boolean hasScreenshots(Sql db, String report, List<NewScreenshot> sent) {
    List<NewScreenshot> stored =
        db.select("SELECT * FROM report_screenshots WHERE report_id = ? ORDER BY number", report)
            .list(row ->
                new NewScreenshot(row.textOrNull("note"), row.text("type"), row.bytes("content")));
    return stored.size() == sent.size()
        && IntStream.range(0, sent.size())
            .allMatch(at ->
                Objects.equals(stored.get(at).note(), sent.get(at).note())
                    && Arrays.equals(stored.get(at).image(), sent.get(at).image()));
  }

  static Optional<Reports.Image> image(Sql db, String report, int number) {
    return db.select(
            "SELECT type, content FROM report_screenshots WHERE report_id = ? AND number = ?",
            report,
            number)
        .first(row -> new Reports.Image(row.text("type"), row.bytes("content")));
  }

  /** The oldest that nobody holds, supervises or has dealt with. */
  static Optional<String> claimable(
      Sql db,
      ProjectId project,
      @Nullable String conversation,
      @Nullable String sandbox,
      Instant now) {
    return db.select(
            ROWS
                + "acknowledged_at IS NULL AND claimed_until <= ? AND (? OR conversation = ?) AND"
                + " (? OR sandbox_id = ?) AND NOT "
                + SupervisorTable.SUPERVISED
                + "ORDER BY p.created_at, p.id LIMIT 1",
            project,
            now,
            conversation == null,
            requireNonNullElse(conversation, ""),
            sandbox == null,
            requireNonNullElse(sandbox, ""))
        .first(row -> row.text("id"));
  }

  /** False if another was quicker. */
  static boolean claim(Sql db, String id, String claim, Instant now, Instant until) {
    return db.execute(
            "UPDATE reports SET claim_hash = ?, claimed_until = ? WHERE id = ? AND acknowledged_at"
                + " IS NULL AND claimed_until <= ?",
            Secrets.hash(claim),
            until,
            id,
            now)
        > 0;
  }

  /** A claim that has lapsed will do, until somebody else claims the report. */
  static boolean acknowledge(Sql db, String id, String claim, Instant now) {
    return db.execute(
            "UPDATE reports SET acknowledged_at = COALESCE(acknowledged_at, ?), claimed_until = 0"
                + " WHERE id = ? AND claim_hash = ?",
            now,
            id,
            Secrets.hash(claim))
        > 0;
  }
}
