package dev.cubby.kubernetes.pod;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Sql;
import dev.cubby.core.store.Store;
import dev.cubby.kubernetes.disk.Saved;
import dev.cubby.kubernetes.disk.SavedTable;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.sdk.CubbyException;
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
      Optional<Layer> latest =
          Optional.ofNullable(user)
              .flatMap(pod -> store.read(db -> PodTable.named(db, pod.name())))
              .filter(pod -> pod.state() == PodRow.State.RUNNING)
              .map(fleet::capture);
      store.change(db -> {
        latest.ifPresent(layer -> SavedTable.save(db, disk, layer, id));
        SavedTable.addSnapshot(db, id, require(db, disk));
      });
    }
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
