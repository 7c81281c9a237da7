package dev.cubby.kubernetes.pod;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.store.Sql;
import dev.cubby.kubernetes.disk.Roots;
import dev.cubby.kubernetes.disk.Saved;
import dev.cubby.kubernetes.disk.SavedTable;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.Optional;
import java.util.Set;

/** Disks that are a pod's files while one runs, and a layer otherwise. */
public record PodDisks(Fleet fleet) implements Disks {
  public static final String DRIVER = "kubernetes";

  /** A bucket does not say how much more it would take. */
  @Override
  public Storage storage() {
    return new Storage(DRIVER, null, false, false, 0, 0, Storage.UNBOUNDED);
  }

  @Override
  public Set<DiskId> list() {
    return fleet.store().read(SavedTable::disks);
  }

  @Override
  public boolean exists(DiskId id) {
    return fleet.store().read(db -> SavedTable.disk(db, id)).isPresent();
  }

  @Override
  public long usedBytes(DiskId id) {
    Optional<PodRow> running =
        fleet
            .store()
            .read(db -> PodTable.on(db, id))
            .filter(pod -> pod.state() == PodRow.State.RUNNING);
    try {
      if (running.isPresent()) {
        return Roots.measure(fleet.guest(running.get()));
      }
    } catch (CubbyException unanswered) {
      // One pod that is going must not fail a report on all.
    }
    return fleet.store().read(db -> SavedTable.disk(db, id)).map(Saved::bytes).orElse(0L);
  }

  @Override
  public void delete(DiskId id) {
    fleet
        .store()
        .change(db -> {
          SavedTable.lock(db, id);
          requireUnused(db, id);
          SavedTable.delete(db, id);
        });
  }

  static void requireUnused(Sql db, DiskId id) {
    if (PodTable.on(db, id).isPresent()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "A sandbox runs on the disk %s.".formatted(id),
          "Stop that sandbox first.");
    }
  }
}
