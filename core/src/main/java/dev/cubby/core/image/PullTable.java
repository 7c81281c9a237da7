package dev.cubby.core.image;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.PullId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.ImagePull;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of pulls. */
final class PullTable {
  private static final Problem ABANDONED =
      new Problem(
          ErrorCode.UNAVAILABLE,
          "The server was restarted during the pull. Nothing was kept.",
          "Pull again.");

  private PullTable() {}

  record State(ImagePull pull, @Nullable Problem failure) {
    boolean hasEnded() {
      return failure != null || pull.image() != null;
    }
  }

  static Optional<PullId> running(Sql db, ProjectId project, String name) {
    return db.select(
            "SELECT id FROM image_pulls WHERE project_id = ? AND name = ? AND ended_at IS NULL",
            project,
            name)
        .first(row -> new PullId(row.asText()));
  }

  static int countRunning(Sql db, ProjectId project) {
    return db.select(
            "SELECT COUNT(*) FROM image_pulls WHERE project_id = ? AND ended_at IS NULL", project)
        .one(Row::asInteger);
  }

  static PullId insert(Sql db, ProjectId project, String name, String holder) {
    PullId id = PullId.random();
    db.execute(
        "INSERT INTO image_pulls (id, project_id, name, holder) VALUES (?, ?, ?, ?)",
        id,
        project,
        name,
        holder);
    return id;
  }

  static Optional<State> find(Sql db, ProjectId project, PullId id) {
    return db.select("SELECT * FROM image_pulls WHERE project_id = ? AND id = ?", project, id)
        .first(PullTable::state);
  }

  static void setProgress(Sql db, PullId id, long doneBytes, long totalBytes) {
    db.execute(
        "UPDATE image_pulls SET done_bytes = ?, total_bytes = ? WHERE id = ?",
        doneBytes,
        totalBytes,
        id);
  }

  static void succeed(Sql db, PullId id, ImageInfo image, Instant now) {
    db.execute(
        """
        UPDATE image_pulls SET result = ?, failure = NULL, total_bytes = COALESCE(total_bytes, 0),
          done_bytes = COALESCE(total_bytes, 0), ended_at = ? WHERE id = ?
        """,
        Json.MAPPER.writeValueAsString(image),
        now,
        id);
  }

  static void fail(Sql db, PullId id, Problem failure, Instant now) {
    db.execute(
        "UPDATE image_pulls SET failure = ?, ended_at = ? WHERE id = ? AND ended_at IS NULL",
        Json.MAPPER.writeValueAsString(failure),
        now,
        id);
  }

  /** Fails those whose server is gone, or is {@code restarted}. */
  static void failAbandoned(Sql db, String restarted, Instant now) {
    db.execute(
        """
        UPDATE image_pulls SET failure = ?, ended_at = ? WHERE ended_at IS NULL AND
        (holder = ? OR NOT EXISTS (SELECT 1 FROM servers s WHERE s.name = holder AND alive_until > ?))
        """,
        Json.MAPPER.writeValueAsString(ABANDONED),
        now,
        restarted,
        now);
  }

  static void forgetEnded(Sql db, Instant before) {
    db.execute("DELETE FROM image_pulls WHERE ended_at < ?", before);
  }

  private static State state(Row row) {
    return new State(
        new ImagePull(
            row.text("id"),
            row.text("name"),
            row.number("done_bytes"),
            row.numberOrNull("total_bytes"),
            row.orNull("result", json -> Json.MAPPER.readValue(json, ImageInfo.class))),
        row.orNull("failure", json -> Json.MAPPER.readValue(json, Problem.class)));
  }
}
