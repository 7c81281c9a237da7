package dev.cubby.core.sandbox;

import dev.cubby.core.call.Context;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxStatus;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does on the machine what a starting sandbox needs: its image, then its disk, then its guest. */
final class Launcher {
  private static final String WOKEN =
      "The sandbox was parked and has been woken: its files are kept, but its earlier processes"
          + " were lost.";

  private final Context context;
  private final Store store;
  private final Machine machine;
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
    this.images = images;
    this.snapshots = snapshots;
  }

  /** Safe to repeat after a failure or a crash. */
  Outcome launch(SandboxRow asked) {
    SandboxRow starting = asked.obtained() == null ? obtainImage(asked) : asked;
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
    if (disk.made()) {
      // The runtime would make a missing disk afresh, and the loss would pass unseen.
      if (!machine.disks().exists(disk.id())) {
        return Outcome.DISK_LOST;
      }
      if (!starting.everReady()) {
        store.read(db -> DiskTable.predecessor(db, starting)).ifPresent(machine.runtime()::stop);
      }
    } else if (disk.last() != null) {
      machine.snapshots().restore(snapshots.awaitReady(disk.last()).id(), disk.id());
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
    Optional<SandboxRow> ready =
        store.write(db -> {
          if (disk.workspace() != null) {
            DiskTable.markMade(db, starting, context.now());
          }
          SandboxTable.setGuest(
              db, starting, guest, pass, starting.everReady() && disk.made() ? WOKEN : null);
          return SandboxTable.move(db, starting, SandboxStatus.READY, null, context.now());
        });
    ready.ifPresent(onReady);
    return ready.isPresent() ? Outcome.READY : Outcome.OVERTAKEN;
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
