package dev.cubby.kubernetes.pod;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Loss;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.kubernetes.disk.Saved;
import dev.cubby.kubernetes.disk.SavedTable;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Snapshots as layers. That of a running pod is not of one moment: each file is read as the walk
 * passes it. Restoring one copies nothing until a pod starts.
 */
public record PodSnapshots(Fleet fleet) implements Snapshots {
  @Override
  public void take(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    Store store = fleet.store();
    PodRow user = store.read(db -> PodTable.on(db, disk)).orElse(null);
    try (Locks.Held _ = user == null ? () -> {} : fleet.lock(user.claimed().sandbox())) {
      if (store.read(db -> SavedTable.snapshot(db, id)).isPresent()) {
        return;
      }
      Optional<PodRow> running =
          store
              .read(db -> PodTable.on(db, disk))
              .filter(pod -> pod.state() == PodRow.State.RUNNING);
      Optional<Layer> latest = running.map(pod -> fleet.capture(pod, false));
      store.change(db -> {
        running.ifPresent(pod -> PodTable.requireRunning(db, pod));
        Optional<Loss> loss = running.isPresent() ? Optional.empty() : PodTable.lossOf(db, disk);
        if (loss.isPresent()) {
          throw new CubbyException(
              ErrorCode.ENDED,
              "The sandbox's latest files are gone. " + loss.get().reason(),
              "Its status names what was last saved.");
        }
        latest.ifPresent(layer -> SavedTable.save(db, disk, layer, id));
        SavedTable.addSnapshot(db, id, require(db, disk));
      });
    }
  }

  @Override
  public void salvage(SnapshotId id, DiskId disk) {
    fleet.store().change(db -> SavedTable.addSnapshot(db, id, require(db, disk)));
  }

  @Override
  public Outcome checkpoint(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    var _ = fleet.store().read(db -> require(db, disk));
    return Outcome.COSTLY;
  }

  @Override
  public void restore(SnapshotId id, DiskId disk) {
    fleet.store().change(db -> SavedTable.addDisk(db, disk, SavedTable.require(db, id), id));
  }

  @Override
  public Set<SnapshotId> list() {
    return fleet.store().read(SavedTable::snapshots);
  }

  @Override
  public long usedBytes(SnapshotId id) {
    return fleet.store().read(db -> SavedTable.snapshot(db, id)).map(Saved::bytes).orElse(0L);
  }

  @Override
  public void delete(SnapshotId id) {
    fleet.store().change(db -> SavedTable.delete(db, id));
  }

  private static Saved require(Sql db, DiskId disk) {
    return SavedTable.disk(db, disk)
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no disk %s.".formatted(disk), "Start a new sandbox."));
  }
}
