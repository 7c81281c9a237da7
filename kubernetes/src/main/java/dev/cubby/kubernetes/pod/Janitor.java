package dev.cubby.kubernetes.pod;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.runtime.Loss;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.kubernetes.disk.SavedTable;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.sdk.CubbyException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records the pods that end unasked, saves the files of those that are given time, and deletes
 * those that the store does not know. Only the leading server does it.
 */
public final class Janitor {
  private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
  private static final Duration STALE = Duration.ofMinutes(10);

  private final Fleet fleet;
  private final Store store;
  private final Set<String> inspecting = ConcurrentHashMap.newKeySet();

  public Janitor(Fleet fleet) {
    this.fleet = fleet;
    this.store = fleet.store();
    fleet
        .pods()
        .onEnd(name ->
            fleet
                .background()
                .execute(() -> {
                  if (store.locks().leads()) {
                    inspect(name, false);
                  }
                }));
  }

  /** Catches up with what the watch told of while another server led, or what failed then. */
  public void sweep() {
    // In this order, since a pod is recorded before it is created.
    Map<String, Sighting> seen = fleet.pods().all();
    Map<String, PodRow.State> stored = store.read(PodTable::states);
    seen.keySet().stream()
        .filter(name -> stored.getOrDefault(name, PodRow.State.LOST) == PodRow.State.LOST)
        .forEach(name -> fleet.background().execute(() -> inspect(name, true)));
    stored.forEach((name, state) -> {
      if (state == PodRow.State.RUNNING && seen.getOrDefault(name, Sighting.GONE).isOver()) {
        fleet.background().execute(() -> inspect(name, false));
      }
    });
    store.change(db -> PodTable.forgetStale(db, fleet.clock().instant().minus(STALE)));
  }

  private void inspect(String name, boolean unknown) {
    if (!inspecting.add(name)) {
      return;
    }
    try {
      if (unknown) {
        fleet.pods().remove(name);
      } else {
        running(name).ifPresent(this::mourn);
      }
    } finally {
      inspecting.remove(name);
    }
  }

  private void mourn(PodRow pod) {
    Sighting end = fleet.pods().confirm(pod.name());
    try (Locks.Held _ = fleet.lock(pod.claimed().sandbox())) {
      if (!end.isOver() || running(pod.name()).isEmpty()) {
        return;
      }
      LOG.info("Sandbox {} is losing its pod. {}", pod.claimed().sandbox(), end.reason());
      // If the save fails, the next sweep tries again for as long as the pod is there.
      Layer rescued =
          end.phase() == Sighting.Phase.LEAVING && halts(pod, end)
              ? fleet.capture(pod, true)
              : null;
      store.change(db -> {
        PodTable.requireRunning(db, pod);
        DiskId disk = pod.claimed().disk();
        if (rescued != null) {
          SavedTable.save(db, disk, rescued, null);
        }
        Loss loss =
            new Loss(end.reason(), rescued != null, SavedTable.savedAs(db, disk).orElse(null));
        PodTable.markLost(db, pod, loss, fleet.clock().instant());
      });
    }
    fleet.pods().remove(pod.name());
  }

  private boolean halts(PodRow pod, Sighting end) {
    try {
      fleet.guest(pod).halt();
      return true;
    } catch (CubbyException unreachable) {
      if (end.ready()) {
        throw unreachable;
      }
      return false;
    }
  }

  private Optional<PodRow> running(String name) {
    return store
        .read(db -> PodTable.named(db, name))
        .filter(pod -> pod.state() == PodRow.State.RUNNING);
  }
}
