package dev.cubby.kubernetes.pod;

import dev.cubby.core.call.Futures;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Loss;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.kubernetes.disk.Saved;
import dev.cubby.kubernetes.disk.SavedTable;
import dev.cubby.kubernetes.layer.Layer;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each sandbox in a pod. A disk is the pod's own files while it runs, and a layer in the blob
 * store otherwise, so a stop saves it and a start restores it.
 */
public final class PodRuntime implements SandboxRuntime {
  /** The scheduler knows how much there really is. */
  private static final Capacity UNBOUNDED = new Capacity(1024, 1L << 50);

  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final Duration SAVE_RETRY = Duration.ofSeconds(30);
  private static final Logger LOG = LoggerFactory.getLogger(PodRuntime.class);

  private final Fleet fleet;
  private final Store store;
  private final Arrivals arrivals;
  private final Map<SandboxSpec, CompletableFuture<GuestAddress>> starts =
      new ConcurrentHashMap<>();

  public PodRuntime(Fleet fleet) {
    this.fleet = fleet;
    this.store = fleet.store();
    this.arrivals = new Arrivals(fleet.pods(), fleet.settings(), fleet.clock());
  }

  /** A RuntimeClass has any name, so nothing shows which level it gives. */
  @Override
  public void require(Isolation isolation) {
    if (isolation != Isolation.CONTAINER) {
      throw CubbyException.invalid(
          "On Kubernetes a sandbox cannot choose the isolation %s.".formatted(Json.name(isolation)),
          "Use container. To run every sandbox under gVisor, the owner sets the chart's"
              + " sandboxes.runtimeClass to the cluster's RuntimeClass for it.");
    }
  }

  /** A copy may take long, so the work goes on beside the calls that ask about it. */
  @Override
  public GuestAddress start(SandboxSpec spec) {
    require(spec.isolation());
    CompletableFuture<GuestAddress> start =
        starts.computeIfAbsent(
            spec, _ -> CompletableFuture.supplyAsync(() -> advance(spec), fleet.background()));
    while (!Futures.await(start.handle((_, _) -> true), PATIENCE)) {
      // Otherwise it waits for its turn behind another server, which tells how far the pod is.
      if (fleet
          .podOf(spec.id())
          .filter(pod -> pod.state() == PodRow.State.RUNNING || isIn(pod, Sighting.Phase.RUNNING))
          .isPresent()) {
        // Whoever asks next gets the outcome, and nobody may.
        var _ =
            start.whenCompleteAsync(
                (_, _) -> starts.remove(spec, start),
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS));
        throw new NotYet(true, "Its files are being copied.");
      }
    }
    starts.remove(spec, start);
    Futures.await(start, Duration.ZERO);
    return start.join();
  }

  @Override
  public void rest(SandboxId id, long epoch, Rest rest) {
    switch (rest) {
      case AWAKE -> {}
      case FROZEN ->
          throw new CubbyException(ErrorCode.CONFLICT, "A pod cannot be frozen.", "Park it.");
      case PARKED -> {
        try (Locks.Held _ = fleet.lock(id)) {
          fleet
              .podOf(id)
              .filter(pod -> pod.claimed().epoch() <= epoch && pod.state() != PodRow.State.LOST)
              .ifPresent(this::retire);
        }
      }
    }
  }

  @Override
  public void stop(SandboxId id) {
    try (Locks.Held _ = fleet.lock(id)) {
      fleet.podOf(id).ifPresent(this::retire);
    }
  }

  /** A pod that is still on an earlier disk is saved, since that may be another's. */
  @Override
  public void discard(SandboxId id, DiskId disk) {
    try (Locks.Held _ = fleet.lock(id)) {
      fleet
          .podOf(id)
          .ifPresent(pod -> {
            if (pod.claimed().disk().equals(disk)) {
              fleet.drop(pod);
            } else {
              retire(pod);
            }
          });
    }
  }

  @Override
  public Optional<Loss> loss(SandboxId id) {
    return fleet.podOf(id).map(PodRow::loss);
  }

  @Override
  public Set<SandboxId> lost() {
    return store.read(PodTable::lostWithFiles);
  }

  @Override
  public Set<SandboxId> running() {
    return store.read(PodTable::sandboxes);
  }

  @Override
  public Set<SandboxId> frozen() {
    return Set.of();
  }

  @Override
  public Optional<Consumption> consumption(SandboxId id) {
    try {
      return fleet
          .podOf(id)
          .filter(pod -> pod.state() == PodRow.State.RUNNING && !isIn(pod, Sighting.Phase.SILENT))
          .map(pod -> fleet.guest(pod).usage())
          .map(used -> new Consumption(used.memoryBytes(), used.cpuMillis(), used.processes()));
    } catch (CubbyException unanswered) {
      return Optional.empty();
    }
  }

  @Override
  public Capacity capacity() {
    return UNBOUNDED;
  }

  private GuestAddress advance(SandboxSpec spec) {
    try (Locks.Held _ = fleet.lock(spec.id())) {
      PodRow pod = current(spec).orElseGet(() -> assign(spec));
      return pod.state() == PodRow.State.RUNNING ? fleet.pods().address(pod) : bringUp(pod);
    }
  }

  /** The pod that this start has or can take over. Any other of the sandbox's is ended. */
  private Optional<PodRow> current(SandboxSpec spec) {
    PodRow pod = fleet.podOf(spec.id()).orElse(null);
    if (pod == null) {
      return Optional.empty();
    }
    boolean sameDisk = pod.claimed().disk().equals(spec.disk());
    Loss loss = pod.loss();
    if (loss != null && !loss.filesKept() && sameDisk) {
      throw new CubbyException(ErrorCode.ENDED, loss.reason(), "Start a new sandbox.");
    }
    if (loss == null && pod.claimed().epoch() >= spec.epoch()) {
      return Optional.of(pod);
    }
    if (pod.state() == PodRow.State.STARTING && sameDisk) { // It keeps its place in the queue.
      store.change(db -> PodTable.setEpoch(db, pod, spec.epoch()));
      return Optional.of(pod);
    }
    if (pod.state() == PodRow.State.RUNNING && sameDisk && pod.unsavedAt() != null) {
      // Only there can its caller delete what kept it from being saved.
      fleet.guest(pod).resume();
      store.change(db -> PodTable.setEpoch(db, pod, spec.epoch()));
      return Optional.of(pod);
    }
    retire(pod);
    return Optional.empty();
  }

  private PodRow assign(SandboxSpec spec) {
    String shape = fleet.specs().shape(spec.image(), spec.limits());
    store
        .read(db -> SavedTable.disk(db, spec.disk()))
        .ifPresentOrElse(disk -> requireImage(spec, disk), () -> fleet.images().get(spec.image()));
    Instant now = fleet.clock().instant();
    PodRow pod =
        store.write(db -> {
          SavedTable.addDisk(db, spec.disk(), new Saved(spec.image(), null), null);
          SavedTable.lock(db, spec.disk());
          PodDisks.requireUnused(db, spec.disk());
          for (PodRow warm : PodTable.warm(db)) {
            Optional<PodRow> claimed =
                warm.shape().equals(shape) && isIn(warm, Sighting.Phase.RUNNING)
                    ? PodTable.claim(db, warm, spec, now)
                    : Optional.empty();
            if (claimed.isPresent()) {
              return claimed.get();
            }
          }
          PodRow fresh =
              PodTable.insert(db, PodRow.State.WARM, spec.image(), spec.limits(), shape, now);
          return PodTable.claim(db, fresh, spec, now).orElseThrow();
        });
    if (fleet.pods().seen(pod.name()).isPresent()) {
      fleet.background().execute(() -> fleet.pods().label(pod));
    }
    return pod;
  }

  private GuestAddress bringUp(PodRow pod) {
    try {
      GuestAddress guest = arrivals.await(pod);
      Saved disk = store.read(db -> SavedTable.disk(db, pod.claimed().disk())).orElseThrow();
      fleet.roots().furnish(new PodGuest(guest), disk);
      store.change(db -> PodTable.markRunning(db, pod, guest.socket(), fleet.clock().instant()));
      return guest;
    } catch (CubbyException e) {
      if (!Thread.currentThread().isInterrupted()) {
        fleet.drop(pod);
      }
      throw e;
    }
  }

  /**
   * Saves a pod's files, if it has the latest, and deletes it. After a failure it still has them.
   */
  private void retire(PodRow pod) {
    if (pod.state() != PodRow.State.RUNNING) {
      fleet.drop(pod);
      return;
    }
    Instant failedAt = pod.unsavedAt();
    if (failedAt != null && failedAt.plus(SAVE_RETRY).isAfter(fleet.clock().instant())) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The sandbox's files could not be saved just now, and are still in its pod.",
          "Retry in a minute.");
    }
    fleet.guest(pod).halt();
    Layer layer;
    try {
      layer = fleet.capture(pod, false);
    } catch (CubbyException e) {
      LOG.warn("Sandbox {} keeps its pod for now. {}", pod.claimed().sandbox(), e.getMessage());
      store.change(db -> PodTable.markUnsaved(db, pod, fleet.clock().instant()));
      throw e;
    }
    store.change(db -> {
      PodTable.requireRunning(db, pod);
      SavedTable.save(db, pod.claimed().disk(), layer, null);
      PodTable.forget(db, pod);
    });
    fleet.pods().remove(pod.name());
  }

  private boolean isIn(PodRow pod, Sighting.Phase phase) {
    return fleet.pods().seen(pod.name()).filter(seen -> seen.phase() == phase).isPresent();
  }

  private static void requireImage(SandboxSpec spec, Saved disk) {
    if (!disk.image().equals(spec.image())) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The disk %s was made on another image.".formatted(spec.disk()),
          "Start it with that image.");
    }
  }
}
