package dev.cubby.core.workspace;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Json;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL by which sandboxes take, fill and leave workspaces. */
public final class WorkspaceClaims {
  private WorkspaceClaims() {}

  /**
   * What a start needs to know of a workspace.
   *
   * @param disk null until a sandbox has run in it; {@code image} comes with it
   */
  public record Offer(
      WorkspaceId id, @Nullable SandboxId heldBy, @Nullable DiskId disk, @Nullable Image image) {}

  /**
   * Finds by id or by name; empty for a name that is free.
   *
   * @throws CubbyException for an unknown id, and for a workspace whose files are not at hand
   */
  public static Optional<Offer> find(Sql db, ProjectId project, String reference) {
    boolean byId = Ids.isValid(WorkspaceId.PREFIX, reference);
    Optional<Offer> found =
        db.select(
                "SELECT * FROM workspaces WHERE project_id = ? AND "
                    + (byId ? "id = ?" : "name = ?"),
                project,
                reference)
            .first(WorkspaceClaims::offer);
    if (byId && found.isEmpty()) {
      throw CubbyException.notFound(
          "There is no workspace %s in this project.".formatted(reference),
          "List the workspaces to see their ids, or make a new one.");
    }
    return found;
  }

  public static Offer create(
      Sql db, ProjectId project, @Nullable String name, int limit, Instant now) {
    if (db.select("SELECT COUNT(*) FROM workspaces WHERE project_id = ?", project)
            .one(Row::asInteger)
        >= limit) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "This project is at its limit of %d workspaces.".formatted(limit),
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
        .one(WorkspaceClaims::offer);
  }

  public static void claim(Sql db, WorkspaceId id, SandboxId sandbox) {
    if (db.execute(
            "UPDATE workspaces SET held_by = ? WHERE id = ? AND held_by IS NULL AND state ="
                + " 'PRESENT'",
            sandbox,
            id)
        == 0) {
      throw notPresent(id);
    }
  }

  /** Only a disk that exists is recorded, so a start or rewind that is cut short loses nothing. */
  public static void setDisk(Sql db, SandboxId holder, DiskId disk, Image image) {
    db.execute(
        "UPDATE workspaces SET disk_id = ?, image = ?, image_digest = ? WHERE held_by = ?",
        disk,
        Json.MAPPER.writeValueAsString(image),
        image.digest(),
        holder);
  }

  public static void release(Sql db, SandboxId holder, Instant now) {
    db.execute(
        "UPDATE workspaces SET held_by = NULL, released_at = ? WHERE held_by = ?", now, holder);
  }

  private static Offer offer(Row row) {
    WorkspaceId id = new WorkspaceId(row.text("id"));
    if (!row.text("state").equals("PRESENT")) {
      throw notPresent(id);
    }
    return new Offer(
        id,
        row.orNull("held_by", SandboxId::new),
        row.orNull("disk_id", DiskId::new),
        row.orNull("image", json -> Json.MAPPER.readValue(json, Image.class)));
  }

  private static CubbyException notPresent(WorkspaceId id) {
    return new CubbyException(
        ErrorCode.CONFLICT,
        "The workspace %s is archived: its files are kept, compressed.".formatted(id),
        "Ask the owner to run: cubby workspace restore " + id);
  }
}
