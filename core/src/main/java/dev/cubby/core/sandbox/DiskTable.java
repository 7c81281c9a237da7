package dev.cubby.core.sandbox;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.core.workspace.WorkspaceClaims;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of sandboxes' disks. */
public final class DiskTable {
  private DiskTable() {}

  public static void recordBytes(Sql db, SandboxId id, long bytes) {
    db.execute("UPDATE sandboxes SET disk_bytes = ? WHERE id = ?", bytes, id);
  }

  /** Does nothing if the sandbox has left that disk meanwhile. */
  public static void setLast(Sql db, SandboxRow at, SnapshotId last) {
    db.execute(
        "UPDATE sandboxes SET last_id = ? WHERE id = ? AND disk_id = ?",
        last,
        at.id(),
        at.disk().id());
  }

  /** Keeps the checkpoint of a workspace's files as a sandbox found them. */
  public static void setBase(Sql db, SandboxId id, @Nullable SnapshotId base) {
    db.execute("UPDATE sandboxes SET base_id = ? WHERE id = ?", base, id);
  }

  public static void setNote(Sql db, SandboxId id, @Nullable String note) {
    db.execute("UPDATE sandboxes SET checkpoint_note = ? WHERE id = ?", note, id);
  }

  /** Does nothing if the sandbox has moved since it was read. */
  static void markMade(Sql db, SandboxRow at, Instant now) {
    int marked =
        db.execute(
            "UPDATE sandboxes SET disk_made = TRUE, status_since = ? WHERE id = ? AND epoch = ?",
            now,
            at.id(),
            at.epoch());
    if (marked > 0 && at.disk().workspace() != null) {
      WorkspaceClaims.setDisk(db, at.id(), at.disk().id(), at.image());
    }
  }

  /** Gives a sandbox a new disk, still to be made from {@code origin}. */
  static void replace(Sql db, SandboxRow at, @Nullable SnapshotId origin) {
    db.execute(
        "INSERT INTO left_disks VALUES (?, ?) ON CONFLICT DO NOTHING", at.disk().id(), at.id());
    db.execute(
        """
        UPDATE sandboxes SET disk_id = ?, disk_made = FALSE, last_id = ?, disk_bytes = NULL,
          checkpoint_note = NULL, notice = NULL WHERE id = ?
        """,
        DiskId.random(),
        origin,
        at.id());
  }

  static void setParent(Sql db, SandboxId fork, Order.Parent parent) {
    db.execute(
        "UPDATE sandboxes SET parent_id = ?, parent_steps = ? WHERE id = ?",
        parent.id(),
        parent.steps(),
        fork);
  }

  /** Whether a sandbox began with the files that a fork asks for now. */
  static boolean isSameFork(
      Sql db, SandboxId found, Order.Parent parent, @Nullable SnapshotId origin) {
    record Past(long steps, @Nullable SnapshotId base) {}
    return db.select(
            "SELECT parent_steps, base_id FROM sandboxes WHERE id = ? AND parent_id = ?",
            found,
            parent.id())
        .first(row -> new Past(row.number("parent_steps"), row.orNull("base_id", SnapshotId::new)))
        .filter(past ->
            Objects.equals(past.base(), origin)
                || (parent.asItIs() && !StepDisks.hasChangedSince(db, parent.id(), past.steps())))
        .isPresent();
  }

  static boolean beganWith(Sql db, SandboxId id, SnapshotId base) {
    return db.select("SELECT COUNT(*) > 0 FROM sandboxes WHERE id = ? AND base_id = ?", id, base)
        .one(Row::asFlag);
  }

  /** The sandbox that had a workspace's disk before this one. */
  static Optional<SandboxId> predecessor(Sql db, SandboxRow of) {
    return db.select(
            "SELECT id FROM sandboxes WHERE disk_id = ? AND id <> ? ORDER BY created_at DESC LIMIT"
                + " 1",
            of.disk().id(),
            of.id())
        .first(row -> new SandboxId(row.asText()));
  }

  /** Whether a disk was a sandbox's, and nothing needs it now. */
  static boolean isAbandoned(Sql db, DiskId disk) {
    return db.select(
            """
            SELECT (EXISTS (SELECT 1 FROM sandboxes WHERE disk_id = it.id)
                    OR EXISTS (SELECT 1 FROM left_disks WHERE id = it.id))
              AND NOT EXISTS (SELECT 1 FROM sandboxes
                              WHERE disk_id = it.id AND ended_at IS NULL AND status <> 'STOPPING')
              AND NOT EXISTS (SELECT 1 FROM workspaces WHERE disk_id = it.id)
              AND NOT EXISTS (SELECT 1 FROM snapshots WHERE disk_id = it.id AND state = 'TAKING')
            FROM (SELECT CAST(? AS TEXT) AS id) it
            """,
            disk)
        .one(Row::asFlag);
  }

  /** Its disks that only its record shows to be Cubby's: its own, and those that it has left. */
  static List<DiskId> knownThrough(Sql db, SandboxId sandbox) {
    return db.select(
            """
            SELECT disk_id FROM sandboxes s WHERE id = ? AND NOT EXISTS (SELECT 1 FROM workspaces WHERE disk_id = s.disk_id)
            UNION SELECT id FROM left_disks WHERE sandbox_id = ?
            """,
            sandbox,
            sandbox)
        .list(row -> new DiskId(row.asText()));
  }
}
