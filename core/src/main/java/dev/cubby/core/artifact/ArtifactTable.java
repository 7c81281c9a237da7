package dev.cubby.core.artifact;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of artifacts. One that has expired is never returned, collected or not. */
final class ArtifactTable {
  private static final int BATCH = 100;

  private ArtifactTable() {}

  static Optional<ArtifactRow> find(Sql db, ProjectId project, String id, Instant now) {
    return db.select(
            "SELECT * FROM artifacts WHERE project_id = ? AND id = ? AND expires_at > ?",
            project,
            id,
            now)
        .first(ArtifactRow::read);
  }

  /** Newest first, from just after the given place; of one sandbox, or of all. */
  static List<ArtifactRow> page(
      Sql db,
      ProjectId project,
      @Nullable SandboxId sandbox,
      long beforeMillis,
      String beforeId,
      int limit,
      Instant now) {
    return db.select(
            """
            SELECT * FROM artifacts WHERE project_id = ? AND (? OR sandbox_id = ?)
            AND (created_at, id) < (?, ?) AND expires_at > ?
            ORDER BY created_at DESC, id DESC LIMIT ?
            """,
            project,
            sandbox == null,
            sandbox,
            beforeMillis,
            beforeId,
            now,
            limit)
        .list(ArtifactRow::read);
  }

  /** The sandbox with this id, or the last with this name, among those that left an artifact. */
  static Optional<SandboxId> sandbox(Sql db, ProjectId project, String reference, Instant now) {
    return db.select(
            """
            SELECT sandbox_id FROM artifacts WHERE project_id = ? AND ? IN (sandbox_id, sandbox_name)
            AND expires_at > ? ORDER BY exported_at DESC LIMIT 1
            """,
            project,
            reference,
            now)
        .first(row -> new SandboxId(row.asText()));
  }

  /** Where a sandbox's relative paths started, if it left an artifact. */
  static Optional<String> directory(Sql db, SandboxId sandbox) {
    return db.select("SELECT directory FROM artifacts WHERE sandbox_id = ? LIMIT 1", sandbox)
        .first(Row::asText);
  }

  /** The version of a path that was exported last, which need not be the highest. */
  static Optional<ArtifactRow> latest(Sql db, SandboxId sandbox, String path, Instant now) {
    return db.select(
            """
            SELECT * FROM artifacts WHERE sandbox_id = ? AND path = ? AND expires_at > ?
            ORDER BY exported_at DESC, version DESC LIMIT 1
            """,
            sandbox,
            path,
            now)
        .first(ArtifactRow::read);
  }

  /** The paths that were exported last. */
  static List<String> paths(Sql db, SandboxId sandbox, int limit, Instant now) {
    return db.select(
            """
            SELECT path FROM artifacts WHERE sandbox_id = ? AND expires_at > ?
            GROUP BY path ORDER BY MAX(exported_at) DESC, path LIMIT ?
            """,
            sandbox,
            now,
            limit)
        .list(Row::asText);
  }

  static long largestVersion(Sql db, SandboxId sandbox, String path) {
    return db.select(
            "SELECT COALESCE(MAX(bytes), 0) FROM artifacts WHERE sandbox_id = ? AND path = ?",
            sandbox,
            path)
        .one(Row::asNumber);
  }

  static Artifacts.Usage usage(Sql db, ProjectId project, Instant now) {
    return db.select(
            """
            SELECT COUNT(*) AS artifacts, COALESCE(SUM(bytes), 0) AS bytes FROM artifacts
            WHERE project_id = ? AND expires_at > ?
            """,
            project,
            now)
        .one(row -> new Artifacts.Usage(row.number("artifacts"), row.number("bytes")));
  }

  /** Renews the version that has this content, if there is one. */
  static Optional<ArtifactRow> renew(
      Sql db, NewArtifact artifact, String sha256, Instant now, Instant expiresAt) {
    return db.select(
            """
            UPDATE artifacts SET exported_at = ?, expires_at = ?, type = COALESCE(?, type)
            WHERE sandbox_id = ? AND path = ? AND name = ? AND sha256 = ? AND expires_at > ?
            RETURNING *
            """,
            now,
            expiresAt,
            artifact.type(),
            artifact.sandbox().id(),
            artifact.path(),
            artifact.name(),
            sha256,
            now)
        .first(ArtifactRow::read);
  }

  static ArtifactRow add(
      Sql db,
      NewArtifact artifact,
      String type,
      BlobId blob,
      Blobs.Stored content,
      Instant now,
      Instant expiresAt) {
    SandboxRow sandbox = artifact.sandbox();
    long version =
        db.select(
                "SELECT COALESCE(MAX(version), 0) + 1 FROM artifacts WHERE sandbox_id = ? AND path"
                    + " = ?",
                sandbox.id(),
                artifact.path())
            .one(Row::asNumber);
    return db.select(
            "INSERT INTO artifacts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING"
                + " *",
            Ids.random(ArtifactRow.ID_PREFIX),
            sandbox.project(),
            sandbox.id(),
            sandbox.name(),
            sandbox.directory(),
            artifact.path(),
            version,
            artifact.name(),
            type,
            blob,
            content.bytes(),
            content.sha256(),
            now,
            now,
            expiresAt)
        .one(ArtifactRow::read);
  }

  static void delete(Sql db, String id) {
    db.execute("DELETE FROM artifacts WHERE id = ?", id);
  }

  /** Deletes some that have expired, and returns their blobs. */
  static List<BlobId> deleteExpired(Sql db, Instant now) {
    return db.select(
            """
            DELETE FROM artifacts WHERE expires_at <= ?
            AND id IN (SELECT id FROM artifacts WHERE expires_at <= ? LIMIT ?) RETURNING blob_id
            """,
            now,
            now,
            BATCH)
        .list(row -> new BlobId(row.asText()));
  }
}
