package dev.cubby.core.workspace;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.WorkspaceId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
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
    Optional<WorkspaceRow> found = WorkspaceTable.find(db, project, reference);
    if (found.isEmpty() && Ids.isValid(WorkspaceId.PREFIX, reference)) {
      throw WorkspaceTable.notFound(reference);
    }
    return found.map(WorkspaceClaims::offer);
  }

  public static Offer create(
      Sql db, ProjectId project, @Nullable String name, int limit, Instant now) {
    return offer(WorkspaceTable.create(db, project, name, limit, now));
  }

  public static void claim(Sql db, WorkspaceId id, SandboxId sandbox) {
    if (db.execute(
            "UPDATE workspaces SET held_by = ?, bytes = NULL, failure = NULL, left_out = NULL WHERE"
                + " id = ? AND held_by IS NULL AND state = 'PRESENT'",
            sandbox,
            id)
        == 0) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The workspace %s has just been archived or deleted.".formatted(id),
          "List the workspaces to see how it stands.");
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

  private static Offer offer(WorkspaceRow workspace) {
    WorkspaceId id = workspace.id();
    return switch (workspace.state()) {
      case PRESENT -> new Offer(id, workspace.heldBy(), workspace.disk(), workspace.image());
      case ARCHIVING, ARCHIVED ->
          throw new CubbyException(
              ErrorCode.CONFLICT,
              "The workspace %s is archived: its files are kept, compressed.".formatted(id),
              "Ask the owner to run: cubby workspace restore " + id);
      case RESTORING ->
          throw new CubbyException(
              ErrorCode.UNAVAILABLE,
              "The workspace %s is still being restored from its archive.".formatted(id),
              "Retry in a moment.");
    };
  }
}
