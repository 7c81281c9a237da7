package dev.cubby.worker.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.cubby.core.runtime.Snapshots.Outcome;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.Replica;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each volume in a plain folder, and copies them file by file. A folder is made among the
 * drafts, takes its place by a rename, and leaves by another. So no crash shows half of one.
 */
final class DirectoryDriver implements Driver {
  private static final String TRASH = "trash";
  private static final long BYTES_BETWEEN_CHECKS = 4 << 20;

  private interface Copy {
    void into(Volume draft, Replica.Budget budget) throws IOException;
  }

  private final Shelves shelves;
  private final Settings settings;
  private final String caveat;
  private final Trash trash;
  private final AtomicLong uncheckedBytes = new AtomicLong();

  DirectoryDriver(Path root, Settings settings, String caveat) throws IOException {
    this.shelves = Shelves.make(root);
    this.settings = settings;
    this.caveat = caveat;
    this.trash = new Trash(root.resolve(TRASH));
  }

  /** Deletes drafts and trash, while no worker runs. */
  static void sweep(Path root) throws IOException {
    Folders.delete(new Shelves(root).drafts());
    Folders.delete(root.resolve(TRASH));
  }

  @Override
  public Shelves shelves() {
    return shelves;
  }

  @Override
  public Storage storage() {
    return new Storage(
        "directory", caveat, false, false, 0, 0, HostSpace.freeBytes(shelves.root()));
  }

  @Override
  public void requireRoom() {
    HostSpace.require(shelves.root(), settings.get(Settings.DISK_RESERVE));
  }

  @Override
  public void create(Volume draft) throws IOException {
    Files.createDirectory(draft.folder());
  }

  @Override
  public void seal(Volume draft, Volume target) throws IOException {
    Folders.syncFileSystem(draft.folder());
    try {
      Files.move(draft.folder(), target.folder(), ATOMIC_MOVE);
    } catch (IOException e) {
      if (!target.exists()) {
        throw e;
      }
    }
    Folders.sync(target.folder().resolveSibling("."));
  }

  @Override
  public boolean takesAtOnce() {
    return false;
  }

  @Override
  public void take(Volume disk, Volume target, @Nullable Volume previous) throws IOException {
    Trace earlier = previous == null ? null : Trace.between(disk, previous);
    copy(disk, target, (draft, budget) -> Capture.run(disk, draft, earlier, budget));
    if (previous != null) {
      // Its links would keep the space of that snapshot in use for as long as the disk lasts.
      trash.add(Trace.ofRestore(disk, previous).folder());
    }
  }

  @Override
  public Outcome checkpoint(Volume disk, Volume target, @Nullable Volume previous)
      throws IOException {
    Outcome outcome =
        Survey.of(disk, previous == null ? null : Trace.between(disk, previous), settings);
    if (outcome == Outcome.TAKEN) {
      take(disk, target, previous);
    }
    return outcome;
  }

  @Override
  public void restore(Volume snapshot, Volume target) throws IOException {
    copy(snapshot, target, (draft, budget) -> Restoration.run(snapshot, draft, budget));
  }

  @Override
  public long usedBytes(Volume volume) throws IOException {
    return Folders.usedBytes(volume.upper());
  }

  @Override
  public <T> T apart(Namespaces.Work<T> work) throws IOException {
    return Namespaces.apart(work);
  }

  @Override
  public Volume prepareMount(Volume volume) {
    return volume;
  }

  @Override
  public boolean makeRoomToMount() {
    return false;
  }

  @Override
  public void limit(Volume disk, long bytes) {}

  @Override
  public void delete(Volume volume) throws IOException {
    trash.add(volume.folder());
  }

  @Override
  public void close() {
    trash.close();
  }

  private void copy(Volume source, Volume target, Copy copy) throws IOException {
    requireRoom();
    Volume draft = shelves.newDraft();
    try (Closeable _ = () -> delete(draft);
        Inode before = Inode.open(source.folder())) {
      create(draft);
      draft.furnish(source.image());
      copy.into(draft, this::spend);
      // Its files start to vanish only once it has left its place.
      try (Inode after = Inode.open(source.folder())) {
        if (after.status().number() != before.status().number()) {
          throw new IOException(source.folder() + " was replaced while it was copied");
        }
      }
      seal(draft, target);
    }
  }

  private void spend(long bytes) {
    if (uncheckedBytes.addAndGet(bytes) >= BYTES_BETWEEN_CHECKS) {
      uncheckedBytes.set(0);
      HostSpace.require(shelves.root(), settings.get(Settings.DISK_RESERVE) + bytes);
    }
  }
}
