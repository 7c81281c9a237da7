package dev.cubby.kubernetes.disk;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.store.Sql;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The SQL of saved disks and snapshots. */
public final class SavedTable {
  private SavedTable() {}

  public static Optional<Saved> disk(Sql db, DiskId id) {
    return find(db, "kept_disks", id);
  }

  public static Optional<Saved> snapshot(Sql db, SnapshotId id) {
    return find(db, "kept_snapshots", id);
  }

  /** Throws {@code NOT_FOUND}. */
  public static Saved require(Sql db, SnapshotId id) {
    return snapshot(db, id)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no snapshot %s.".formatted(id),
                "List the snapshots to see which are left."));
  }

  /** Does nothing if it exists. */
  public static void addDisk(Sql db, DiskId id, Saved saved, @Nullable SnapshotId savedAs) {
    db.execute(
        "INSERT INTO kept_disks VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        id,
        saved.image(),
        saved.blob(),
        savedAs);
  }

  /** Does nothing if it exists. */
  public static void addSnapshot(Sql db, SnapshotId id, Saved saved) {
    db.execute(
        "INSERT INTO kept_snapshots VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
        id,
        saved.image(),
        saved.blob());
  }

  public static void save(Sql db, DiskId id, Layer layer, @Nullable SnapshotId savedAs) {
    Layers.keep(db, layer);
    db.execute(
        "UPDATE kept_disks SET layer_id = ?, saved_as = ? WHERE id = ?", layer.blob(), savedAs, id);
  }

  public static Optional<SnapshotId> savedAs(Sql db, DiskId id) {
    return db.select("SELECT saved_as FROM kept_disks WHERE id = ? AND saved_as IS NOT NULL", id)
        .first(row -> new SnapshotId(row.asText()));
  }

  /** Keeps others from using or deleting a disk until the transaction ends. */
  public static void lock(Sql db, DiskId id) {
    db.execute("UPDATE kept_disks SET saved_as = saved_as WHERE id = ?", id);
  }

  public static Set<DiskId> disks(Sql db) {
    return Set.copyOf(db.select("SELECT id FROM kept_disks").list(row -> new DiskId(row.asText())));
  }

  public static Set<SnapshotId> snapshots(Sql db) {
    return Set.copyOf(
        db.select("SELECT id FROM kept_snapshots").list(row -> new SnapshotId(row.asText())));
  }

  public static void delete(Sql db, DiskId id) {
    db.execute("DELETE FROM kept_disks WHERE id = ?", id);
  }

  public static void delete(Sql db, SnapshotId id) {
    db.execute("DELETE FROM kept_snapshots WHERE id = ?", id);
  }

  private static Optional<Saved> find(Sql db, String table, Object id) {
    return db.select(
            "SELECT image_digest, layer FROM "
                + table
                + " k LEFT JOIN layers l ON l.id = layer_id WHERE k.id = ?",
            id)
        .first(row ->
            new Saved(
                new ImageDigest(row.text("image_digest")),
                row.orNull("layer", json -> Json.MAPPER.readValue(json, Layer.class))));
  }
}
