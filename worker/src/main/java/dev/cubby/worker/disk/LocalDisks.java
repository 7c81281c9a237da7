package dev.cubby.worker.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each disk in a folder. That is made among the drafts, becomes a disk by a rename, which
 * works while it is mounted, and leaves by a rename into the trash. So no crash shows half a disk.
 */
public final class LocalDisks implements Disks, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDisks.class);
  private static final String DRAFTS = "drafts";
  private static final String TRASH = "trash";

  /** A link whose text is the image's digest: unlike a file's content, that is never torn. */
  private static final String IMAGE = "image";

  private final Path disks;
  private final Path drafts;
  private final Path trash;
  private final int firstHostId;
  private final LowerLayers lower;
  private final Leases leases = new Leases();
  private final ExecutorService deleter =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("trash").daemon().factory());

  /** Also throws away the drafts and trash of an earlier worker. */
  public LocalDisks(Installation installation, ImageStore images) throws IOException {
    Path data = Folders.ensure(installation.workerData(), 0700);
    disks = Folders.ensure(data.resolve("disks"), 0700);
    drafts = Folders.ensure(data.resolve(DRAFTS), 0700);
    trash = Folders.ensure(data.resolve(TRASH), 0700);
    firstHostId = installation.firstHostId();
    lower = new LowerLayers(installation, images);
    for (String name : Folders.names(trash)) {
      deleteLater(trash.resolve(name));
    }
    for (String name : Folders.names(drafts)) {
      throwAway(drafts.resolve(name));
    }
  }

  /** Deletes drafts and trash, while no worker runs. */
  public static void sweep(Installation installation) throws IOException {
    Folders.delete(installation.workerData().resolve(DRAFTS));
    Folders.delete(installation.workerData().resolve(TRASH));
  }

  @Override
  public Storage storage() {
    return new Storage("directory", null, false, false, 0, 0, HostSpace.freeBytes(disks));
  }

  @Override
  public Set<DiskId> list() {
    try {
      return Folders.names(disks).stream()
          .filter(name -> Ids.isValid(DiskId.PREFIX, name))
          .map(DiskId::new)
          .collect(toUnmodifiableSet());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public long usedBytes(DiskId id) {
    try {
      return Folders.usedBytes(folder(id));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void delete(DiskId id) {
    try {
      leases.whileFree(id, () -> throwAway(folder(id)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Says which disks are mounted. */
  public Leases leases() {
    return leases;
  }

  /**
   * Empty if there is no such disk yet.
   *
   * @throws CubbyException {@code CONFLICT} if it was made over another image
   */
  public Optional<Disk> find(DiskId id, ImageDigest image) throws IOException {
    if (Files.notExists(folder(id))) {
      return Optional.empty();
    }
    String pinned = Files.readSymbolicLink(folder(id).resolve(IMAGE)).toString();
    if (!pinned.equals(image.value())) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The disk %s holds changes to the image %s, not to %s.".formatted(id, pinned, image),
          "Start it from its own image, or start with a new disk.");
    }
    return Optional.of(new Disk(folder(id), image, lower.of(image)));
  }

  /**
   * An empty disk with no id, for the caller to {@link #keep} or {@link #discard}.
   *
   * @throws CubbyException {@code NOT_FOUND} if there is no such image
   */
  public Disk draft(ImageDigest image) throws IOException {
    Disk draft = new Disk(drafts.resolve(Ids.randomText(12)), image, lower.of(image));
    try {
      // The upper folder lends its owner and mode to the sandbox's root folder.
      Folders.setOwner(Folders.ensure(draft.upper(), 0755), firstHostId, firstHostId);
      Files.createDirectory(draft.work());
      Files.createSymbolicLink(draft.folder().resolve(IMAGE), Path.of(image.value()));
      return draft;
    } catch (IOException e) {
      discard(draft);
      throw e;
    }
  }

  /** Sets the hard quota, where there is one, of a disk that the caller has leased and mounted. */
  public void limit(DiskId id, long bytes) throws IOException {}

  /** Makes a draft, mounted or not, into the disk with an id that the caller has leased. */
  public void keep(Disk draft, DiskId id) throws IOException {
    Files.move(draft.folder(), folder(id), ATOMIC_MOVE);
  }

  /** Deletes a disk that the caller has leased, if it exists. */
  public void discard(DiskId id) throws IOException {
    throwAway(folder(id));
  }

  /** Does nothing if the draft was kept. */
  public void discard(Disk draft) throws IOException {
    throwAway(draft.folder());
  }

  /** Leaves what is still in the trash to the next worker. */
  @Override
  public void close() {
    deleter.shutdownNow();
    leases.close();
  }

  private Path folder(DiskId id) {
    return disks.resolve(id.value());
  }

  private void throwAway(Path folder) throws IOException {
    if (Files.exists(folder)) {
      deleteLater(Files.move(folder, trash.resolve(Ids.randomText(12)), ATOMIC_MOVE));
    }
  }

  private void deleteLater(Path tree) {
    deleter.execute(() -> {
      try {
        Folders.delete(tree);
      } catch (IOException e) {
        LOG.warn("Could not delete {}; the next worker will try again.", tree, e);
      }
    });
  }
}
