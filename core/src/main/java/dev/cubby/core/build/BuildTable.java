package dev.cubby.core.build;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.BuildCache;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The SQL of builds. */
final class BuildTable {
  private static final int MAX_CACHED = 10_000;

  private BuildTable() {}

  record Begun(BlobId blob, ProjectId project, String key, Run run) {}

  record Cached(BlobId blob, String sha256, Duration runTime) {}

  static void begin(Sql db, ProcessId process, Begun build, Instant now) {
    db.execute(
        """
        INSERT INTO builds (blob_id, project_id, state, key, process_id, run, used_at)
        VALUES (?, ?, 'RUNNING', ?, ?, ?, ?)
        """,
        build.blob(),
        build.project(),
        build.key(),
        process,
        Json.MAPPER.writeValueAsString(build.run()),
        now);
  }

  static Optional<Begun> running(Sql db, ProcessId process) {
    return db.select("SELECT * FROM builds WHERE process_id = ? AND state = 'RUNNING'", process)
        .first(row ->
            new Begun(
                new BlobId(row.text("blob_id")),
                new ProjectId(row.text("project_id")),
                row.text("key"),
                row.json("run", Run.class)));
  }

  /** The command of a build with this key that still runs in the sandbox. */
  static Optional<ProcessId> twin(Sql db, SandboxId sandbox, String key) {
    return db.select(
            """
            SELECT p.id FROM builds b JOIN processes p ON p.id = b.process_id
            WHERE b.state = 'RUNNING' AND b.key = ? AND p.sandbox_id = ? AND p.status = 'RUNNING'
            """,
            key,
            sandbox)
        .first(row -> new ProcessId(row.asText()));
  }

  /** Takes the place of any build with the same key, and of the least recently used. */
  static void cache(
      Sql db, Begun build, Blobs.Stored stored, Duration runTime, long limitBytes, Instant now) {
    db.execute("UPDATE projects SET name = name WHERE id = ?", build.project()); // A lock.
    db.execute(
        "UPDATE builds SET state = 'DROPPED' WHERE project_id = ? AND key = ? AND state = 'CACHED'",
        build.project(),
        build.key());
    db.execute(
        """
        UPDATE builds SET state = 'CACHED', run = NULL, sha256 = ?, bytes = ?, run_ms = ?, used_at = ?
        WHERE blob_id = ? AND state = 'RUNNING'
        """,
        stored.sha256(),
        stored.bytes(),
        runTime,
        now,
        build.blob());
    dropSurplus(db, limitBytes);
  }

  /** Finds a build to reuse, and counts that as a use. */
  static Optional<Cached> use(Sql db, ProjectId project, String key, Instant now) {
    return db.select(
            """
            UPDATE builds SET used_at = ? WHERE project_id = ? AND key = ? AND state = 'CACHED'
            RETURNING blob_id, sha256, run_ms
            """,
            now,
            project,
            key)
        .first(row ->
            new Cached(
                new BlobId(row.text("blob_id")),
                row.text("sha256"),
                requireNonNull(row.durationOrNull("run_ms"))));
  }

  static BuildCache usage(Sql db, ProjectId project, long limitBytes) {
    return db.select(
            """
            SELECT COUNT(*) AS builds, CAST(COALESCE(SUM(bytes), 0) AS BIGINT) AS bytes
            FROM builds WHERE project_id = ? AND state = 'CACHED'
            """,
            project)
        .one(row -> new BuildCache(row.number("builds"), row.number("bytes"), limitBytes));
  }

  static void drop(Sql db, BlobId blob) {
    db.execute("UPDATE builds SET state = 'DROPPED' WHERE blob_id = ?", blob);
  }

  static void dropAll(Sql db, ProjectId project) {
    db.execute(
        "UPDATE builds SET state = 'DROPPED' WHERE project_id = ? AND state = 'CACHED'", project);
  }

  static void dropSurplus(Sql db, long limitBytes) {
    db.execute(
        """
        UPDATE builds SET state = 'DROPPED' WHERE blob_id IN (
          SELECT blob_id FROM (
            SELECT blob_id, SUM(bytes) OVER newer AS total, COUNT(*) OVER newer AS place
            FROM builds WHERE state = 'CACHED'
            WINDOW newer AS (PARTITION BY project_id ORDER BY used_at DESC, blob_id)) ranked
          WHERE total > ? OR place > ?)
        """,
        limitBytes,
        MAX_CACHED);
  }

  /** Drops those whose command did not start, or ended with its sandbox. */
  static void dropLost(Sql db) {
    db.execute(
        """
        UPDATE builds SET state = 'DROPPED' WHERE state = 'RUNNING' AND NOT EXISTS (
          SELECT 1 FROM processes p WHERE p.id = builds.process_id AND p.status = 'RUNNING')
        """);
  }

  static List<BlobId> dropped(Sql db) {
    return db.select("SELECT blob_id FROM builds WHERE state = 'DROPPED'")
        .list(row -> new BlobId(row.asText()));
  }

  static void forget(Sql db, BlobId blob) {
    db.execute("DELETE FROM builds WHERE blob_id = ?", blob);
  }

  /** The place of a command's step in its sandbox's timeline. */
  static long ordinal(Sql db, ProcessId process) {
    return db.select("SELECT ordinal FROM processes WHERE id = ?", process).one(Row::asNumber);
  }

  /** An earlier step that may still write. Servers and shells would be there for ever. */
  static Optional<String> openStepBefore(Sql db, ProcessId process) {
    return db.select(
            """
            SELECT s.id FROM processes own JOIN steps s ON s.sandbox_id = own.sandbox_id
            LEFT JOIN processes p ON p.step_id = s.id
            WHERE own.id = ? AND s.ordinal < own.ordinal AND s.writes AND s.ok IS NULL
            AND s.kind NOT IN ('save', 'fork') AND (p.id IS NULL OR NOT (p.background OR p.tethered))
            LIMIT 1
            """,
            process)
        .first(Row::asText);
  }

  /** A later step that may have written. */
  static Optional<String> stepAfter(Sql db, ProcessId process) {
    return db.select(
            """
            SELECT s.id FROM processes own JOIN steps s ON s.sandbox_id = own.sandbox_id
            WHERE own.id = ? AND s.ordinal > own.ordinal AND s.writes
            AND s.kind NOT IN ('save', 'fork') ORDER BY s.ordinal LIMIT 1
            """,
            process)
        .first(Row::asText);
  }
}
