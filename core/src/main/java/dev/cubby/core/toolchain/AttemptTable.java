package dev.cubby.core.toolchain;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of attempts to build a toolchain. One that ended with no failure may have been lost. */
final class AttemptTable {
  private AttemptTable() {}

  record Attempt(
      String id,
      ProjectId project,
      String goal,
      String progress,
      boolean ended,
      @Nullable Problem failure) {}

  /** Records {@code attempt} unless one with that key is open, and returns the one that is. */
  static Optional<Attempt> claim(Sql db, Attempt attempt, String key, String holder) {
    db.execute(
        """
        INSERT INTO toolchain_attempts (id, project_id, key, holder, goal, progress)
        VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING
        """,
        attempt.id(),
        attempt.project(),
        key,
        holder,
        attempt.goal(),
        attempt.progress());
    return db.select(
            "SELECT * FROM toolchain_attempts WHERE project_id = ? AND key = ? AND ended_at IS"
                + " NULL",
            attempt.project(),
            key)
        .first(AttemptTable::row);
  }

  static Optional<Attempt> find(Sql db, String id) {
    return db.select("SELECT * FROM toolchain_attempts WHERE id = ?", id).first(AttemptTable::row);
  }

  static void setProgress(Sql db, String id, String progress) {
    db.execute("UPDATE toolchain_attempts SET progress = ? WHERE id = ?", progress, id);
  }

  static void end(Sql db, String id, @Nullable Problem failure, Instant now) {
    db.execute(
        "UPDATE toolchain_attempts SET failure = ?, ended_at = ? WHERE id = ? AND ended_at IS NULL",
        failure == null ? null : Json.MAPPER.writeValueAsString(failure),
        now,
        id);
  }

  /** Ends the attempts of dead servers, and those of the one that was {@code restarted}. */
  static void endOrphans(Sql db, String restarted, Instant now) {
    db.execute(
        """
        UPDATE toolchain_attempts SET ended_at = ? WHERE ended_at IS NULL
        AND (holder = ? OR holder NOT IN (SELECT name FROM servers WHERE alive_until > ?))
        """,
        now,
        restarted,
        now);
  }

  static List<Attempt> ended(Sql db) {
    return db.select("SELECT * FROM toolchain_attempts WHERE ended_at IS NOT NULL")
        .list(AttemptTable::row);
  }

  /** Its sandbox, unless that has ended. */
  static Optional<SandboxId> builder(Sql db, Attempt attempt) {
    return db.select(
            """
            SELECT id FROM sandboxes WHERE project_id = ? AND goal = ? AND ended_at IS NULL
            ORDER BY created_at LIMIT 1
            """,
            attempt.project(),
            attempt.goal())
        .first(row -> new SandboxId(row.asText()));
  }

  static void forget(Sql db, Attempt attempt, Instant ifEndedBefore) {
    db.execute(
        "DELETE FROM toolchain_attempts WHERE id = ? AND ended_at < ?",
        attempt.id(),
        ifEndedBefore);
  }

  private static Attempt row(Row row) {
    return new Attempt(
        row.text("id"),
        new ProjectId(row.text("project_id")),
        row.text("goal"),
        row.text("progress"),
        row.numberOrNull("ended_at") != null,
        row.orNull("failure", json -> Json.MAPPER.readValue(json, Problem.class)));
  }
}
