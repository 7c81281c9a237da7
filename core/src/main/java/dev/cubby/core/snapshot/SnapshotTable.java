package dev.cubby.core.snapshot;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ProjectId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Sql;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.internal.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The SQL of snapshots. */
public final class SnapshotTable {
  /** An unfinished sandbox can go back to its start, and compares its disk with the last. */
  private static final String UNPINNED =
      """
      NOT EXISTS (SELECT 1 FROM sandboxes WHERE base_id = snapshots.id AND ended_at IS NULL) AND
      NOT EXISTS (SELECT 1 FROM sandboxes WHERE last_id = snapshots.id AND ended_at IS NULL)
      """;

  private static final String VIEW =
      """
      SELECT n.*, s.summary, s.exact, s.changed_files FROM snapshots n
      LEFT JOIN steps s ON s.id = n.step_id WHERE n.state <> 'DELETING' AND n.kind <> 'SCRATCH' AND
      """;

  private SnapshotTable() {}

  /** An unnamed checkpoint, with the data that goes when it does. */
  record Held(SnapshotId id, long bytes) {}

  public static SnapshotRow insert(Sql db, NewSnapshot snapshot, String taker, Instant now) {
    Optional<NewSnapshot.Origin> origin = Optional.ofNullable(snapshot.origin());
    return db.select(
            """
            INSERT INTO snapshots (id, project_id, name, kind, state, sandbox_id, step_id, ordinal,
              image, image_digest, disk_id, left_epoch, taker, created_at)
            VALUES (?, ?, ?, ?, 'TAKING', ?, ?,
              (SELECT COALESCE(MAX(ordinal), 0) + 1 FROM snapshots WHERE sandbox_id = ?), ?, ?, ?, ?, ?, ?)
            RETURNING *
            """,
            SnapshotId.random(),
            snapshot.project(),
            snapshot.name(),
            snapshot.kind(),
            origin.map(NewSnapshot.Origin::sandbox).orElse(null),
            origin.map(at -> at.step().id()).orElse(null),
            origin.map(NewSnapshot.Origin::sandbox).orElse(null),
            Json.MAPPER.writeValueAsString(snapshot.image()),
            snapshot.image().digest(),
            origin.map(NewSnapshot.Origin::disk).orElse(null),
            origin.map(NewSnapshot.Origin::leftEpoch).orElse(null),
            taker,
            now)
        .one(SnapshotTable::row);
  }

  public static Optional<SnapshotRow> find(Sql db, SnapshotId id) {
    return db.select("SELECT * FROM snapshots WHERE id = ? AND state <> 'DELETING'", id)
        .first(SnapshotTable::row);
  }

  /** Finds by id or by name. */
  public static Optional<SnapshotRow> find(Sql db, ProjectId project, String reference) {
    return db.select(
            "SELECT * FROM snapshots WHERE project_id = ? AND state <> 'DELETING' AND kind <>"
                + " 'SCRATCH' AND "
                + (Ids.isValid(SnapshotId.PREFIX, reference) ? "id = ?" : "name = ?"),
            project,
            reference)
        .first(SnapshotTable::row);
  }

  /**
   * Keeps a snapshot from being collected until this transaction, which may pin it, has ended.
   *
   * @throws CubbyException {@code NOT_FOUND} if it is too late
   */
  public static void hold(Sql db, SnapshotId id) {
    if (!lock(db, id)) {
      throw gone(id);
    }
  }

  public static CubbyException gone(SnapshotId id) {
    return CubbyException.notFound(
        "The checkpoint %s is gone: unnamed ones make room for newer ones, and end with their sandbox."
            .formatted(id),
        "List the checkpoints and choose one that is left. Save one with a name to keep it.");
  }

  /** For one that was begun too lately to have rolled over. */
  public static CubbyException failed(SnapshotId id) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The checkpoint %s could not be taken.".formatted(id),
        "Try again; if it fails again, run cubby doctor on the server.");
  }

  public static void markReady(Sql db, SnapshotId id) {
    db.execute(
        "UPDATE snapshots SET state = 'READY', disk_id = NULL WHERE id = ? AND state = 'TAKING'",
        id);
  }

  public static void setStep(Sql db, SnapshotId id, StepId step) {
    db.execute("UPDATE snapshots SET step_id = ? WHERE id = ?", step, id);
  }

  public static void setName(Sql db, SnapshotId id, @Nullable String name) {
    db.execute("UPDATE snapshots SET name = ? WHERE id = ?", name, id);
  }

  public static void raiseHeldBytes(Sql db, SnapshotId id, long bytes) {
    db.execute(
        "UPDATE snapshots SET held_bytes = ? WHERE id = ? AND held_bytes < ?", bytes, id, bytes);
  }

  /** For one that was never made. */
  public static void forget(Sql db, SnapshotId id) {
    db.execute("DELETE FROM snapshots WHERE id = ?", id);
  }

  /** A sandbox's checkpoints before the {@code before}th, newest first, by their places. */
  public static List<Map.Entry<Long, Snapshot>> page(
      Sql db, SandboxId sandbox, long before, int limit) {
    return db.select(
            VIEW + "n.sandbox_id = ? AND n.ordinal < ? ORDER BY n.ordinal DESC LIMIT ?",
            sandbox,
            before,
            limit)
        .list(row -> Map.entry(row.number("ordinal"), view(row)));
  }

  /**
   * What a project's snapshots are charged: a named one in full, another for what only it holds.
   */
  static long chargedBytes(Sql db, ProjectId project) {
    return db.select(
            """
            SELECT COALESCE(SUM(CASE WHEN name IS NULL THEN held_bytes ELSE COALESCE(bytes, 0) END), 0)
            FROM snapshots WHERE project_id = ? AND state = 'READY'
            """,
            project)
        .one(Row::asNumber);
  }

  static List<Snapshot> named(Sql db, ProjectId project) {
    return db.select(
            VIEW + "n.project_id = ? AND n.name IS NOT NULL ORDER BY n.created_at DESC, n.id",
            project)
        .list(SnapshotTable::view);
  }

  static int countNamed(Sql db, ProjectId project) {
    return db.select("SELECT COUNT(name) FROM snapshots WHERE project_id = ?", project)
        .one(Row::asInteger);
  }

  public static Optional<Snapshot> view(Sql db, SnapshotId id) {
    return db.select(VIEW + "n.id = ?", id).first(SnapshotTable::view);
  }

  /** Newest first. */
  static List<Held> unnamed(Sql db, SandboxId sandbox) {
    return db.select(
            "SELECT id, held_bytes FROM snapshots WHERE sandbox_id = ? AND name IS NULL AND state ="
                + " 'READY' ORDER BY ordinal DESC",
            sandbox)
        .list(row -> new Held(new SnapshotId(row.text("id")), row.number("held_bytes")));
  }

  /** Those that have neither a name nor an unfinished sandbox; some may be pinned. */
  static List<SnapshotId> unowned(Sql db) {
    return ids(
        db,
        """
        name IS NULL AND kind <> 'SCRATCH' AND (state = 'READY' OR left_epoch IS NOT NULL) AND
        NOT EXISTS (SELECT 1 FROM sandboxes WHERE id = sandbox_id AND ended_at IS NULL)
        """);
  }

  /** Those that a call was making or using when its server died. */
  static List<SnapshotId> orphaned(Sql db, String restarted, Instant now) {
    return ids(
        db,
        """
        state <> 'DELETING' AND (kind = 'SCRATCH' OR (state = 'TAKING' AND left_epoch IS NULL)) AND
        (taker = ? OR NOT EXISTS (SELECT 1 FROM servers WHERE name = taker AND alive_until > ?))
        """,
        restarted,
        now);
  }

  /** The one that its sandbox took before this one. */
  static Optional<SnapshotId> previous(Sql db, SnapshotId id) {
    return db.select(
            """
            SELECT n.id FROM snapshots own JOIN snapshots n ON n.sandbox_id = own.sandbox_id
            WHERE own.id = ? AND n.ordinal < own.ordinal AND n.state = 'READY' ORDER BY n.ordinal DESC LIMIT 1
            """,
            id)
        .first(row -> new SnapshotId(row.asText()));
  }

  /** Disks that a rewind left some time ago, and that could not be made into checkpoints then. */
  static List<SnapshotId> untaken(Sql db, Instant before) {
    return ids(db, "state = 'TAKING' AND left_epoch IS NOT NULL AND created_at < ?", before);
  }

  static List<SnapshotId> deleting(Sql db) {
    return ids(db, "state = 'DELETING'");
  }

  static List<SnapshotId> unmeasured(Sql db) {
    return ids(db, "name IS NOT NULL AND bytes IS NULL AND state = 'READY'");
  }

  static void setBytes(Sql db, SnapshotId id, long bytes) {
    db.execute("UPDATE snapshots SET bytes = ? WHERE id = ?", bytes, id);
  }

  static void markDeleting(Sql db, SnapshotId id) {
    db.execute("UPDATE snapshots SET state = 'DELETING', name = NULL WHERE id = ?", id);
  }

  /**
   * As {@link #markDeleting}, for one that the machine may go on making until {@code settlesAt}.
   */
  static void markAbandoned(Sql db, SnapshotId id, Instant settlesAt) {
    markDeleting(db, id);
    db.execute("UPDATE snapshots SET settles_at = ? WHERE id = ?", settlesAt, id);
  }

  /** For one that the machine was told to delete at {@code deletedAt}. */
  static void forgetIfSettled(Sql db, SnapshotId id, Instant deletedAt) {
    db.execute("DELETE FROM snapshots WHERE id = ? AND settles_at <= ?", id, deletedAt);
  }

  /** As {@link #markDeleting}, unless it has a name or a sandbox needs it. */
  static boolean markUnneeded(Sql db, SnapshotId id) {
    // Locking first lets the second statement see the pins of whoever held it.
    return lock(db, id)
        && db.execute(
                "UPDATE snapshots SET state = 'DELETING' WHERE id = ? AND name IS NULL AND "
                    + UNPINNED,
                id)
            > 0;
  }

  private static boolean lock(Sql db, SnapshotId id) {
    return db.execute("UPDATE snapshots SET state = state WHERE id = ? AND state <> 'DELETING'", id)
        > 0;
  }

  private static List<SnapshotId> ids(Sql db, String condition, Object... values) {
    return db.select("SELECT id FROM snapshots WHERE " + condition, values)
        .list(row -> new SnapshotId(row.asText()));
  }

  private static SnapshotRow row(Row row) {
    return new SnapshotRow(
        new SnapshotId(row.text("id")),
        row.textOrNull("name"),
        SnapshotRow.State.valueOf(row.text("state")),
        row.orNull("sandbox_id", SandboxId::new),
        row.orNull("step_id", StepId::new),
        row.json("image", Image.class),
        row.orNull("disk_id", DiskId::new),
        row.numberOrNull("left_epoch"));
  }

  private static Snapshot view(Row row) {
    boolean ofRewind = row.numberOrNull("left_epoch") != null;
    return new Snapshot(
        row.text("id"),
        row.textOrNull("name"),
        ofRewind || SnapshotRow.State.valueOf(row.text("state")) == SnapshotRow.State.READY,
        SnapshotRow.Kind.valueOf(row.text("kind")) == SnapshotRow.Kind.AUTOMATIC,
        !Objects.equals(row.flagOrNull("exact"), false),
        row.textOrNull("sandbox_id"),
        ofRewind ? null : row.textOrNull("step_id"),
        ofRewind ? "The disk just before a rewind" : row.textOrNull("summary"),
        ofRewind ? null : row.numberOrNull("changed_files"),
        row.json("image", Image.class).name(),
        row.instant("created_at"),
        row.numberOrNull("bytes"));
  }
}
