package dev.cubby.core.workspace;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of workspaces. */
final class WorkspaceTable {
  private static final String FREE = "state = 'PRESENT' AND held_by IS NULL";

  private WorkspaceTable() {}

  static Optional<WorkspaceRow> find(Sql db, WorkspaceId id) {
    return where(db, "id = ?", id).stream().findFirst();
  }

  /** Finds by id or by name. */
  static Optional<WorkspaceRow> find(Sql db, ProjectId project, String reference) {
    String column = Ids.isValid(WorkspaceId.PREFIX, reference) ? "id" : "name";
    return where(db, "project_id = ? AND " + column + " = ?", project, reference).stream()
        .findFirst();
  }

  static List<WorkspaceRow> all(Sql db, ProjectId project) {
    return where(db, "project_id = ? ORDER BY created_at DESC, id", project);
  }

  /** Makes an empty workspace, unless one has that name. */
  static WorkspaceRow create(
      Sql db, ProjectId project, @Nullable String name, int limit, Instant now) {
    db.execute(
        "UPDATE projects SET name = name WHERE id = ?", project); // Locks its names and count.
    Optional<WorkspaceRow> namesake =
        Optional.ofNullable(name).flatMap(taken -> find(db, project, taken));
    if (namesake.isPresent()) {
      return namesake.get();
    }
    // An empty workspace in answer to a mistyped id would look as if the files were lost.
    if (name != null && name.toLowerCase(Locale.ROOT).startsWith(WorkspaceId.PREFIX + "_")) {
      throw notFound(name);
    }
    if (db.select("SELECT COUNT(*) FROM workspaces WHERE project_id = ?", project)
            .one(Row::asInteger)
        >= limit) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project is at its limit of %s.".formatted(Texts.count(limit, "workspace")),
          "Use one that exists. The owner can delete some, or raise workspace.max-count.");
    }
    return db.select(
            "INSERT INTO workspaces (id, project_id, name, created_at, released_at) VALUES (?, ?,"
                + " ?, ?, ?) RETURNING *",
            WorkspaceId.random(),
            project,
            name,
            now,
            now)
        .one(WorkspaceTable::row);
  }

  /** Locks its row; false if it has been claimed, released or moved since it was read. */
  static boolean lock(Sql db, WorkspaceRow at) {
    return db.execute(
            "UPDATE workspaces SET move = move WHERE id = ? AND state = ? AND move = ? AND"
                + " released_at = ? AND held_by IS NULL",
            at.id(),
            at.state(),
            at.move(),
            at.releasedAt())
        > 0;
  }

  /** Records a new attempt, with the disk and the archive between which it moves the files. */
  static WorkspaceRow beginMove(
      Sql db,
      WorkspaceId id,
      WorkspaceRow.State state,
      @Nullable DiskId disk,
      @Nullable BlobId archive,
      String mover) {
    return db.select(
            """
            UPDATE workspaces SET state = ?, disk_id = ?, blob_id = ?, mover = ?, move = move + 1,
              failure = NULL, failed_at = NULL WHERE id = ? RETURNING *
            """,
            state,
            disk,
            archive,
            mover,
            id)
        .one(WorkspaceTable::row);
  }

  static void markArchived(Sql db, WorkspaceId id) {
    db.execute(
        "UPDATE workspaces SET state = 'ARCHIVED', disk_id = NULL, mover = NULL WHERE id = ?", id);
  }

  static void markPresent(Sql db, WorkspaceId id) {
    db.execute(
        "UPDATE workspaces SET state = 'PRESENT', blob_id = NULL, blob_sha256 = NULL, bytes = NULL,"
            + " mover = NULL WHERE id = ?",
        id);
  }

  static void describeArchive(Sql db, WorkspaceId id, Blobs.Stored blob, @Nullable String leftOut) {
    db.execute(
        "UPDATE workspaces SET blob_sha256 = ?, bytes = ?, left_out = ? WHERE id = ?",
        blob.sha256(),
        blob.bytes(),
        leftOut,
        id);
  }

  static void retainFrom(Sql db, WorkspaceId id, Instant now) {
    db.execute("UPDATE workspaces SET released_at = ? WHERE id = ?", now, id);
  }

  static void setFailure(Sql db, WorkspaceId id, Problem failure, Instant now) {
    db.execute(
        "UPDATE workspaces SET failure = ?, failed_at = ? WHERE id = ?",
        Json.MAPPER.writeValueAsString(failure),
        now,
        id);
  }

  static void setBytes(Sql db, WorkspaceId id, long bytes) {
    db.execute("UPDATE workspaces SET bytes = ? WHERE id = ?", bytes, id);
  }

  static void delete(Sql db, WorkspaceId id) {
    db.execute("DELETE FROM workspaces WHERE id = ?", id);
  }

  /** Those released before one moment that have not failed to be archived since another. */
  static List<WorkspaceRow> due(Sql db, Instant releasedBefore, Instant failedBefore) {
    return where(
        db,
        FREE
            + " AND released_at <= ? AND (failed_at IS NULL OR failed_at <= ?) ORDER BY"
            + " released_at",
        releasedBefore,
        failedBefore);
  }

  static List<WorkspaceRow> unmeasured(Sql db) {
    return where(db, FREE + " AND disk_id IS NOT NULL AND bytes IS NULL");
  }

  /** Those whose server died while it moved them. */
  static List<WorkspaceRow> orphaned(Sql db, String restarted, Instant now) {
    return where(
        db,
        "mover IS NOT NULL AND (mover = ? OR NOT EXISTS (SELECT 1 FROM servers s WHERE s.name ="
            + " mover AND alive_until > ?))",
        restarted,
        now);
  }

  /** Every sandbox that has had it, as far as history goes. */
  static List<SandboxId> sandboxes(Sql db, WorkspaceId id) {
    return db.select("SELECT id FROM sandboxes WHERE workspace_id = ?", id)
        .list(row -> new SandboxId(row.asText()));
  }

  static CubbyException notFound(String reference) {
    return CubbyException.notFound(
        "There is no workspace \"%s\" in this project.".formatted(Texts.abbreviate(reference, 110)),
        "List the workspaces to see their ids, or make a new one.");
  }

  private static List<WorkspaceRow> where(Sql db, String condition, Object... values) {
    return db.select(
            "SELECT *, (SELECT disk_bytes FROM sandboxes s WHERE s.id = held_by) AS live_bytes FROM"
                + " workspaces WHERE "
                + condition,
            values)
        .list(row -> row(row, row.textOrNull("held_by") == null ? "bytes" : "live_bytes"));
  }

  private static WorkspaceRow row(Row row) {
    return row(row, "bytes");
  }

  private static WorkspaceRow row(Row row, String bytesColumn) {
    return new WorkspaceRow(
        new WorkspaceId(row.text("id")),
        new ProjectId(row.text("project_id")),
        row.textOrNull("name"),
        WorkspaceRow.State.valueOf(row.text("state")),
        row.orNull("held_by", SandboxId::new),
        row.orNull("disk_id", DiskId::new),
        row.orNull("blob_id", BlobId::new),
        row.textOrNull("blob_sha256"),
        row.numberOrNull(bytesColumn),
        row.orNull("image", json -> Json.MAPPER.readValue(json, Image.class)),
        row.number("move"),
        row.orNull("failure", json -> Json.MAPPER.readValue(json, Problem.class)),
        row.textOrNull("left_out"),
        row.instant("created_at"),
        row.instant("released_at"));
  }
}
