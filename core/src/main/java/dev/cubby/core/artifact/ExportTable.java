package dev.cubby.core.artifact;

import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The SQL of exports, through which any server can wait for one. */
final class ExportTable {
  private ExportTable() {}

  /** One path of an export. It is still being copied if it has neither outcome. */
  record Part(String path, @Nullable String artifact, @Nullable Problem failure) {
    boolean isOpen() {
      return artifact == null && failure == null;
    }
  }

  static void begin(
      Sql db, String id, SandboxRow sandbox, List<String> paths, String server, Instant expiresAt) {
    for (int at = 0; at < paths.size(); at++) {
      db.execute(
          "INSERT INTO exports VALUES (?, ?, ?, ?, ?, ?, NULL, NULL, ?)",
          id,
          at,
          sandbox.project(),
          sandbox.id(),
          paths.get(at),
          server,
          expiresAt);
    }
  }

  static void finish(Sql db, String id, Part part) {
    db.execute(
        "UPDATE exports SET taker = NULL, artifact_id = ?, failure = ? WHERE id = ? AND path = ?",
        part.artifact(),
        part.failure() == null ? null : Json.MAPPER.writeValueAsString(part.failure()),
        id,
        part.path());
  }

  static List<Part> parts(Sql db, SandboxId sandbox, String id) {
    return db.select(
            "SELECT * FROM exports WHERE sandbox_id = ? AND id = ? ORDER BY ordinal", sandbox, id)
        .list(row ->
            new Part(
                row.text("path"),
                row.textOrNull("artifact_id"),
                row.orNull("failure", json -> Json.MAPPER.readValue(json, Problem.class))));
  }

  static long countOpen(Sql db, ProjectId project) {
    return db.select(
            "SELECT COUNT(DISTINCT id) FROM exports WHERE project_id = ? AND taker IS NOT NULL",
            project)
        .one(Row::asNumber);
  }

  static void failAll(Sql db, String server, Problem failure) {
    db.execute(
        "UPDATE exports SET taker = NULL, failure = ? WHERE taker = ?",
        Json.MAPPER.writeValueAsString(failure),
        server);
  }

  static void deleteExpired(Sql db, Instant now) {
    db.execute("DELETE FROM exports WHERE expires_at <= ? AND taker IS NULL", now);
  }
}
