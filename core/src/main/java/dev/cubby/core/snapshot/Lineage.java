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
    // The disk before its step, which after a rewind is not the snapshot before it. That one must
    // do once the steps are forgotten.
    db.select(
            """
            SELECT it.id, base.id AS earlier FROM (
              SELECT s.id, s.created_at, s.ordinal, CASE
                WHEN own.id IS NULL THEN LAG(s.id) OVER (PARTITION BY s.sandbox_id ORDER BY s.ordinal)
                ELSE (SELECT after_id FROM steps
                      WHERE sandbox_id = s.sandbox_id AND ordinal < own.ordinal AND recorded
                      AND (after_id IS NULL OR after_id IN (SELECT id FROM snapshots WHERE state = 'READY'))
                      ORDER BY ordinal DESC LIMIT 1) END AS base_id
              FROM snapshots s LEFT JOIN steps own ON own.id = s.step_id
              WHERE s.state = 'READY' AND s.sandbox_id IS NOT NULL) it
            JOIN snapshots base ON base.id = it.base_id
            WHERE (base.created_at, base.ordinal) < (it.created_at, it.ordinal)
            ORDER BY it.created_at, it.ordinal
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
