package dev.cubby.core.snapshot;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.store.Sql;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;

/**
 * Which snapshot each snapshot and disk is most like, so that a backup can hold only what differs.
 *
 * @param snapshots each after the one that it maps to
 */
public record Lineage(
    SequencedMap<SnapshotId, SnapshotId> snapshots, Map<DiskId, SnapshotId> disks) {
  public static Lineage of(Sql db) {
    SequencedMap<SnapshotId, SnapshotId> snapshots = new LinkedHashMap<>();
    db.select(
            """
            SELECT id, earlier FROM (
              SELECT id, sandbox_id, ordinal, LAG(id) OVER (PARTITION BY sandbox_id ORDER BY ordinal) AS earlier
              FROM snapshots WHERE state = 'READY' AND sandbox_id IS NOT NULL) chains
            WHERE earlier IS NOT NULL ORDER BY sandbox_id, ordinal
            """)
        .list(row -> Map.entry(new SnapshotId(row.text("id")), new SnapshotId(row.text("earlier"))))
        .forEach(pair -> snapshots.put(pair.getKey(), pair.getValue()));
    Map<DiskId, SnapshotId> disks = new HashMap<>();
    db.select(
            "SELECT disk_id, last_id FROM sandboxes WHERE last_id IS NOT NULL ORDER BY created_at")
        .list(
            row -> Map.entry(new DiskId(row.text("disk_id")), new SnapshotId(row.text("last_id"))))
        .forEach(pair -> disks.put(pair.getKey(), pair.getValue()));
    return new Lineage(snapshots, disks);
  }
}
