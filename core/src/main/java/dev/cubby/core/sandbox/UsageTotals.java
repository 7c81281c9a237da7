package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.DayUsage;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds up what a project's sandboxes use, each under the UTC day on which it was admitted. */
public final class UsageTotals {
  private static final long DAY_MS = Duration.ofDays(1).toMillis();

  private final Context context;

  public UsageTotals(Context context) {
    this.context = context;
  }

  /** {@code typed} is absent for today. */
  public DayUsage of(Caller caller, @Nullable String typed) {
    Instant now = context.now();
    LocalDate day = typed == null ? LocalDate.ofInstant(now, ZoneOffset.UTC) : parse(typed);
    long start = day.toEpochDay() * DAY_MS;
    ProjectId project = caller.project();
    return context
        .store()
        .read(db ->
            db.select(
                    """
                    SELECT COALESCE(SUM(sandboxes), 0) AS sandboxes, COALESCE(SUM(active), 0) AS active,
                      COALESCE(SUM(runtime_ms), 0) AS runtime_ms, COALESCE(SUM(executions), 0) AS executions,
                      COALESCE(SUM(artifact_bytes), 0) AS artifact_bytes,
                          COALESCE(SUM(COALESCE(used, weight * runtime_ms)), 0) AS used,
                      (SELECT COUNT(*) FROM sandboxes WHERE ended_at IS NULL AND project_id = ?) AS active_now
                    FROM (
                      SELECT 1 AS sandboxes, CASE WHEN ended_at IS NULL THEN 1 ELSE 0 END AS active,
                        runtime_ms + CASE WHEN status = 'READY' THEN ? - status_since ELSE 0 END AS runtime_ms,
                        executions, artifact_bytes, weight, NULL AS used
                          FROM sandboxes WHERE project_id = ? AND admitted_at >= ? AND admitted_at < ?
                      UNION ALL SELECT sandboxes, 0, runtime_ms, executions, artifact_bytes, 0, used
                          FROM forgotten_usage WHERE project_id = ? AND epoch_day = ?
                    ) parts
                    """,
                    project,
                    now,
                    project,
                    start,
                    start + DAY_MS,
                    project,
                    day.toEpochDay())
                .one(row ->
                    new DayUsage(
                        day.toString(),
                        row.number("sandboxes"),
                        row.number("active"),
                        row.number("active_now"),
                        row.number("runtime_ms"),
                        row.number("executions"),
                        row.number("artifact_bytes"),
                        CreditTable.credits(row.number("used")))));
  }

  /** How many sandboxes of one project have one status. */
  public record Count(String project, SandboxStatus status, long sandboxes) {}

  /** Of unfinished sandboxes: for an owner every project's, and otherwise the caller's. */
  public List<Count> counts(Caller caller) {
    return context
        .store()
        .read(db ->
            db.select(
                    """
                    SELECT p.name, status, COUNT(*) AS sandboxes FROM sandboxes JOIN projects p ON p.id = project_id
                    WHERE ended_at IS NULL AND (? OR project_id = ?) GROUP BY p.name, status
                    """,
                    caller.may(Scope.OWNER),
                    caller.project())
                .list(row ->
                    new Count(
                        row.text("name"),
                        SandboxStatus.valueOf(row.text("status")),
                        row.number("sandboxes"))));
  }

  public static void addArtifact(Sql db, SandboxId sandbox, long bytes) {
    db.execute(
        "UPDATE sandboxes SET artifact_bytes = artifact_bytes + ? WHERE id = ?", bytes, sandbox);
  }

  /** Keeps the totals of a sandbox whose row is about to go. */
  static void keep(Sql db, SandboxId sandbox) {
    db.execute(
        """
        INSERT INTO forgotten_usage
        SELECT project_id, admitted_at / ?, 1, runtime_ms, executions, artifact_bytes,
          weight * runtime_ms
        FROM sandboxes WHERE id = ? AND admitted_at IS NOT NULL
        ON CONFLICT (project_id, epoch_day) DO UPDATE SET sandboxes = forgotten_usage.sandboxes + 1,
          runtime_ms = forgotten_usage.runtime_ms + excluded.runtime_ms,
          executions = forgotten_usage.executions + excluded.executions,
          artifact_bytes = forgotten_usage.artifact_bytes + excluded.artifact_bytes,
          used = forgotten_usage.used + excluded.used
        """,
        DAY_MS,
        sandbox);
  }

  private static LocalDate parse(String typed) {
    try {
      if (typed.strip().length() == "2030-01-31".length()) {
        return LocalDate.parse(typed.strip());
      }
    } catch (DateTimeParseException _) {
      // Refused below.
    }
    throw CubbyException.invalid(
        "\"%s\" is not a day.".formatted(Texts.abbreviate(typed, 40)),
        "Write it as 2030-01-31, or leave it out for today.");
  }
}
