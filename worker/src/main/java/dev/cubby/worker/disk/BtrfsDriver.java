package dev.cubby.worker.disk;

import dev.cubby.core.runtime.Snapshots.Outcome;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Namespaces;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps each volume in a subvolume of the pool, which the kernel copies in one step. */
final class BtrfsDriver implements Driver {
  private static final String NO_QUOTAS =
      "This kernel has no simple quotas, so a fast writer can pass its disk limit between two"
          + " measurements. Boot Linux 6.7 or later.";

  private final MountedPool pool;
  private final Shelves shelves;
  private final PoolSpace space;
  private final @Nullable Quotas quotas;
  private final List<Upkeep> upkeep = new ArrayList<>();

  /** Takes over the pool, and closes it if it fails. */
  BtrfsDriver(MountedPool pool, Settings settings, Leases leases) throws IOException {
    this.pool = pool;
    try {
      shelves = Shelves.make(pool.root());
      space = new PoolSpace(pool, settings);
      quotas = Btrfs.hasSimpleQuotas() ? new Quotas(pool.btrfs(), shelves, leases) : null;
      space.look();
    } catch (IOException | RuntimeException e) {
      pool.close();
      throw e;
    }
    // Apart, since each can wait a while for the kernel, and neither may be late.
    upkeep.add(new Upkeep("pool of disks", space::look));
    if (quotas != null) {
      upkeep.add(new Upkeep("disk quotas", quotas::look));
    }
  }

  @Override
  public Shelves shelves() {
    return shelves;
  }

  @Override
  public Storage storage() throws IOException {
    return new Storage(
        "btrfs",
        quotas == null ? NO_QUOTAS : null,
        quotas != null,
        true,
        pool.fileBytes(),
        space.freeBytes(),
        pool.hostFreeBytes());
  }

  @Override
  public void requireRoom() throws IOException {
    space.requireRoom();
  }

  @Override
  public void create(Volume draft) throws IOException {
    Btrfs.createSubvolume(draft.folder());
  }

  @Override
  public void seal(Volume draft, Volume target) throws IOException {
    Btrfs.snapshot(draft.folder(), target.folder(), true);
  }

  @Override
  public boolean takesAtOnce() {
    return true;
  }

  @Override
  public void take(Volume disk, Volume target, @Nullable Volume previous) throws IOException {
    requireRoom();
    seal(disk, target);
  }

  /** Only a snapshot brings all that a disk has in memory into its tree, so one is always taken. */
  @Override
  public Outcome checkpoint(Volume disk, Volume target, @Nullable Volume previous)
      throws IOException {
    requireRoom();
    boolean taken = Btrfs.snapshot(disk.folder(), target.folder(), true);
    if (quotas != null) {
      quotas.settle(disk);
    }
    if (taken && previous != null && isUnchanged(disk, previous, target)) {
      delete(target);
      return Outcome.UNCHANGED;
    }
    return Outcome.TAKEN;
  }

  @Override
  public void restore(Volume snapshot, Volume target) throws IOException {
    requireRoom();
    Btrfs.snapshot(snapshot.folder(), target.folder(), false);
  }

  @Override
  public long usedBytes(Volume volume) throws IOException {
    if (quotas == null) {
      // Without them, only a walk sees data that is still in memory.
      return Folders.usedBytes(volume.upper());
    }
    quotas.settle(volume);
    try {
      long subvolume = Btrfs.subvolume(volume.folder()).id();
      return Trees.usedBytes(pool.btrfs(), subvolume, Long.MAX_VALUE).orElseThrow()
          + quotas.unwrittenBytes(subvolume);
    } catch (IOException e) {
      if (volume.exists()) {
        throw e;
      }
      return 0;
    }
  }

  @Override
  public <T> T apart(Namespaces.Work<T> work) throws IOException {
    return pool.apart(work);
  }

  @Override
  public Volume prepareMount(Volume volume) throws IOException {
    if (quotas != null && !shelves.isDraft(volume)) {
      quotas.lift(volume);
    }
    return new Volume(pool.near(volume.folder()));
  }

  @Override
  public boolean makeRoomToMount() throws IOException {
    return space.lendSpare();
  }

  @Override
  public void limit(Volume disk, long bytes) throws IOException {
    if (quotas != null) {
      quotas.set(disk, bytes);
    }
  }

  @Override
  public void delete(Volume volume) throws IOException {
    if (volume.exists()) {
      Btrfs.deleteSubvolume(volume.folder());
    }
  }

  @Override
  public void close() throws IOException {
    upkeep.forEach(Upkeep::close);
    if (quotas != null) {
      quotas.close();
    }
    pool.close();
  }

  private boolean isUnchanged(Volume disk, Volume previous, Volume latest) throws IOException {
    try {
      // A tree that is being freed could read as anything.
      return Likeness.holds(pool.btrfs(), disk, previous, latest) && previous.exists();
    } catch (IOException e) {
      if (previous.exists() && disk.exists()) {
        delete(latest);
        throw e;
      }
      return false;
    }
  }
}
