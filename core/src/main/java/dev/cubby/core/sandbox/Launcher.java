package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.snapshot.SnapshotTable;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does on the machine what a starting sandbox needs: its image, then its disk, then its guest. */
final class Launcher {
  private static final String WOKEN =
      "The sandbox was parked and has been woken: its files are kept, but its earlier processes"
          + " were lost.";

  private static final String REVERTED =
      "The workspace's last sandbox was interrupted, so its files are as they were last saved.";
  private static final String SAVING = "The files of the workspace's last sandbox are being saved.";

  private final Context context;
  private final Store store;
  private final Machine machine;
  private final Isolations isolations;
  private final ImageSource images;
  private final SnapshotKeeper snapshots;
  private final Consumer<SandboxRow> onReady;

  /** How a launch ended. */
  enum Outcome {
    READY,
    /** The sandbox has moved meanwhile. */
    OVERTAKEN,
    /** Its disk still has another sandbox on it. */
    EARLY,
    DISK_LOST
  }

  /** {@code onReady} hears of each sandbox that has got a new guest, and must not block. */
  Launcher(
      Context context,
      Machine machine,
      ImageSource images,
      SnapshotKeeper snapshots,
      Consumer<SandboxRow> onReady) {
    this.onReady = onReady;
    this.context = context;
    this.store = context.store();
    this.machine = machine;
    this.isolations = new Isolations(store, machine.runtime());
    this.images = images;
    this.snapshots = snapshots;
  }

  /** Safe to repeat after a failure or a crash. */
  Outcome launch(SandboxRow asked) {
    SandboxRow starting = isolations.raised(asked.obtained() == null ? obtainImage(asked) : asked);
    if (starting.epoch() != asked.epoch()) {
      return Outcome.OVERTAKEN;
    }
    if (starting.rules().isBrowser() && !starting.image().hasScreen()) {
      throw CubbyException.invalid(
          "The image %s has no browser, which the browser profile needs."
              .formatted(starting.image().name()),
          "Leave out image, or use a snapshot that was made on the default image.");
    }
    SandboxDisk disk = starting.disk();
    String notice = starting.everReady() && disk.made() ? WOKEN : null;
    if (disk.made()) {
      // The runtime would make a missing disk afresh, and the loss would pass unseen.
      if (!machine.disks().exists(disk.id())) {
        return Outcome.DISK_LOST;
      }
      SandboxId earlier =
          starting.everReady()
              ? null
              : store.read(db -> DiskTable.predecessor(db, starting)).orElse(null);
      if (earlier != null && !machine.has(Limitation.FILES_ON_ONE_NODE)) {
        machine.runtime().stop(earlier);
      } else if (earlier != null) {
        SandboxStatus ending = awaitSaved(starting, earlier);
        if (ending == SandboxStatus.STOPPING) {
          return Outcome.OVERTAKEN;
        }
        notice = ending == SandboxStatus.INTERRUPTED ? REVERTED : null;
      }
    } else if (disk.last() != null) {
      machine.snapshots().restore(awaitTaken(disk.last()), disk.id());
      store.change(db -> DiskTable.markMade(db, starting, context.now()));
    }
    GuestAddress guest;
    try {
      guest = start(starting);
    } catch (CubbyException e) {
      if (e.code() == ErrorCode.ENDED) {
        return Outcome.DISK_LOST;
      }
      if (e.code() == ErrorCode.CONFLICT && disk.workspace() != null) {
        return Outcome.EARLY;
      }
      throw e;
    }
    if (guest == null) {
      return Outcome.OVERTAKEN;
    }
    String pass =
        guest.isOnNetwork() ? context.vault().seal(guest.token(), starting.id().value()) : null;
    String told = notice;
    Optional<SandboxRow> ready =
        store.write(db -> {
          if (disk.workspace() != null) {
            DiskTable.markMade(db, starting, context.now());
          }
          SandboxTable.setGuest(db, starting, guest, pass, told);
          return SandboxTable.move(db, starting, SandboxStatus.READY, null, context.now());
        });
    ready.ifPresent(onReady);
    return ready.isPresent() ? Outcome.READY : Outcome.OVERTAKEN;
  }

  /** A starting sandbox keeps its snapshot from being collected, so one that is gone has failed. */
  private SnapshotId awaitTaken(SnapshotId snapshot) {
    try {
      return snapshots.awaitReady(snapshot).id();
    } catch (CubbyException e) {
      throw e.code() == ErrorCode.NOT_FOUND ? SnapshotTable.failed(snapshot) : e;
    }
  }

  /** How the earlier sandbox ended; {@code STOPPING} if the starting one has moved first. */
  private SandboxStatus awaitSaved(SandboxRow starting, SandboxId earlier) {
    while (true) {
      SandboxStatus status =
          context
              .hints()
              .await(
                  earlier,
                  Duration.ofSeconds(1),
                  () ->
                      store
                          .read(db -> SandboxTable.find(db, earlier))
                          .map(SandboxRow::status)
                          .orElse(SandboxStatus.TERMINATED),
                  now -> now != SandboxStatus.STOPPING);
      if (status != SandboxStatus.STOPPING
          || !store.write(db ->
              SandboxTable.setProgress(db, starting, new NotYet(true, SAVING), context.now()))) {
        return status;
      }
    }
  }

  /** Null if the sandbox moves while the runtime is at it. */
  private @Nullable GuestAddress start(SandboxRow starting) {
    while (true) {
      try {
        return machine.runtime().start(starting.spec());
      } catch (NotYet progress) {
        if (!store.write(db -> SandboxTable.setProgress(db, starting, progress, context.now()))) {
          return null;
        }
      }
    }
  }

  private SandboxRow obtainImage(SandboxRow starting) {
    Image image =
        images.obtain(
            starting.project(),
            starting.wish(),
            progress -> store.change(db -> SandboxTable.setReason(db, starting, progress)));
    return store.write(db -> {
      SandboxTable.setImage(db, starting, image, context.now());
      return SandboxTable.get(db, starting.id());
    });
  }
}
