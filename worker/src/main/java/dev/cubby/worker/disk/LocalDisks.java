package dev.cubby.worker.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.linux.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This machine's disks. Each is made as a draft, and gets its id once a sandbox claims it. */
public final class LocalDisks implements Disks, Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDisks.class);

  private final int firstHostId;
  private final LowerLayers lower;
  private final Leases leases = new Leases();
  private final Driver driver;
  private final Shelves shelves;

  /** Also throws away the drafts of an earlier worker. */
  public LocalDisks(Installation installation, Settings settings, ImageStore images)
      throws IOException {
    Path data = Folders.ensure(installation.workerData(), 0700);
    firstHostId = installation.firstHostId();
    lower = new LowerLayers(installation, images);
    driver = Drivers.open(data, settings, leases);
    shelves = driver.shelves();
    try {
      for (Volume draft : shelves.allDrafts()) {
        driver.delete(draft);
      }
    } catch (IOException e) {
      LOG.warn("Could not delete the drafts of an earlier worker; the next will try again.", e);
    }
  }

  /** Releases all that the disks hold of the machine, while no worker and no sandbox runs. */
  public static void sweep(Installation installation) throws IOException {
    DirectoryDriver.sweep(installation.workerData());
    PoolFile.in(installation.workerData()).awaitRelease();
  }

  @Override
  public Storage storage() {
    return Failures.explain("measure the storage", driver::storage);
  }

  @Override
  public Set<DiskId> list() {
    return Failures.explain("list the disks", shelves::diskIds);
  }

  @Override
  public long usedBytes(DiskId id) {
    return Failures.explain("measure " + id, () -> driver.usedBytes(shelves.of(id)));
  }

  @Override
  public void delete(DiskId id) {
    try {
      leases.whileFree(id, () -> discard(id));
    } catch (IOException e) {
      throw Failures.of("delete " + id, e);
    }
  }

  /** Says which disks are mounted. */
  public Leases leases() {
    return leases;
  }

  /** Throws {@code NO_CAPACITY} unless there is room for a new disk. */
  public void requireRoom() throws IOException {
    driver.requireRoom();
  }

  /**
   * Empty if there is no such disk yet.
   *
   * @throws CubbyException {@code CONFLICT} if it was made over another image
   */
  public Optional<Disk> find(DiskId id, ImageDigest image) throws IOException {
    Volume volume = shelves.of(id);
    if (!volume.exists()) {
      return Optional.empty();
    }
    ImageDigest pinned = volume.image();
    if (!pinned.equals(image)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The disk %s holds changes to the image %s, not to %s.".formatted(id, pinned, image),
          "Start it from its own image, or start with a new disk.");
    }
    return Optional.of(new Disk(driver, volume, image, lower.of(image)));
  }

  /**
   * An empty disk with no id, for the caller to {@link #keep} or {@link #discard}.
   *
   * @throws CubbyException {@code NOT_FOUND} if there is no such image
   */
  public Disk draft(ImageDigest image) throws IOException {
    Disk draft = new Disk(driver, shelves.newDraft(), image, lower.of(image));
    try {
      driver.create(draft.volume());
      draft.volume().addBlankUpper(firstHostId);
      draft.volume().furnish(image);
      return draft;
    } catch (IOException e) {
      discard(draft);
      throw e;
    }
  }

  /** Sets the hard quota, where there is one, of a disk that the caller has leased and mounted. */
  public void limit(DiskId id, long bytes) throws IOException {
    driver.limit(shelves.of(id), bytes);
  }

  /** Makes a draft, mounted or not, into the disk with an id that the caller has leased. */
  public void keep(Disk draft, DiskId id) throws IOException {
    Files.move(draft.volume().folder(), shelves.of(id).folder(), ATOMIC_MOVE);
  }

  /** Deletes a disk that the caller has leased, if it exists. */
  public void discard(DiskId id) throws IOException {
    driver.delete(shelves.of(id));
  }

  /** Does nothing if the draft was kept. */
  public void discard(Disk draft) throws IOException {
    driver.delete(draft.volume());
  }

  @Override
  public void close() throws IOException {
    leases.close();
    driver.close();
  }

  Driver driver() {
    return driver;
  }

  LowerLayers lower() {
    return lower;
  }

  int firstHostId() {
    return firstHostId;
  }
}
