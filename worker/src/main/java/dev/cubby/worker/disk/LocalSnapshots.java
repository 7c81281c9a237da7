package dev.cubby.worker.disk;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.core.tar.Allowance;
import dev.cubby.sdk.CubbyException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The snapshots of this machine's disks. */
public final class LocalSnapshots implements Snapshots {
  /**
   * A snapshot's changes over its image, as the upper folder of an overlay. Never write to it.
   *
   * <p>With the btrfs driver, the parent of {@code upper} is a read-only subvolume, and the path
   * leads through a link in /proc: use it as it is, and do not resolve it. With the directory
   * driver, a file's count of links includes those from other snapshots.
   */
  public record Stored(Path upper, ImageDigest image) {}

  /** Makes the changes of a new snapshot in its root, a mounted overlay of its image. */
  public interface Filler {
    /** Calls {@code room} as it writes, so that it stops short of the reserve. */
    void fill(Path root, Allowance.Room room) throws IOException;
  }

  private final Settler settler;
  private final Driver driver;
  private final Shelves shelves;
  private final LowerLayers lower;
  private final int firstHostId;

  public LocalSnapshots(LocalDisks disks, Settler settler) {
    this.settler = settler;
    this.driver = disks.driver();
    this.shelves = driver.shelves();
    this.lower = disks.lower();
    this.firstHostId = disks.firstHostId();
  }

  /** The folders that lie under each disk of an image, topmost first. */
  public List<Path> lowerLayers(ImageDigest image) throws IOException {
    return lower.of(image).layers();
  }

  /** Whether any disk or snapshot lies over this image, or is being made over it. */
  public boolean needs(ImageDigest image) {
    return Failures.explain(
        "find what needs " + image,
        () -> {
          // Drafts come first, as one may move to another shelf meanwhile.
          return imagesOf(shelves.allDrafts()).containsValue(image)
              || imagesOfDisks().containsValue(image)
              || imagesOfSnapshots().containsValue(image);
        });
  }

  /** Throws {@code NOT_FOUND} if there is none. */
  public Stored find(SnapshotId id) throws IOException {
    Volume snapshot = shelves.of(id);
    try {
      return new Stored(snapshot.upper(), snapshot.image());
    } catch (NoSuchFileException e) {
      throw missing(snapshot);
    }
  }

  /**
   * Makes a snapshot that came from no disk, unless it exists. If {@code filler} fails, nothing is
   * left.
   *
   * @throws CubbyException {@code NOT_FOUND} if there is no such image
   */
  public void create(SnapshotId id, ImageDigest image, Filler filler) throws IOException {
    if (shelves.of(id).exists()) {
      return;
    }
    List<Path> layers = lowerLayers(image);
    driver.requireRoom();
    Volume draft = shelves.newDraft();
    try (Closeable _ = () -> driver.delete(draft)) {
      driver.create(draft);
      draft.addBlankUpper(firstHostId);
      draft.furnish(image);
      fill(draft, layers, filler);
      driver.seal(draft, shelves.of(id));
    }
  }

  /** As {@link #create}, beginning with the files of another, with which it shares what stays. */
  public void createOver(SnapshotId id, SnapshotId base, Filler filler) throws IOException {
    Volume draft = shelves.newDraft();
    try (Closeable _ = () -> driver.delete(draft)) {
      driver.restore(shelves.of(base), draft);
      fill(draft, lowerLayers(draft.image()), filler);
      driver.take(draft, shelves.of(id), shelves.of(base));
    }
  }

  /** The image of each snapshot, by its id. */
  public Map<String, ImageDigest> imagesOfSnapshots() throws IOException {
    return imagesOf(shelves.snapshotIds().stream().map(shelves::of).toList());
  }

  public Map<String, ImageDigest> imagesOfDisks() throws IOException {
    return imagesOf(shelves.diskIds().stream().map(shelves::of).toList());
  }

  @Override
  public void take(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    Volume source = shelves.of(disk);
    copy(
        source,
        shelves.of(id),
        () -> {
          try (Closeable _ = settler.settle(disk, !driver.takesAtOnce())) {
            driver.take(source, shelves.of(id), existing(previous));
            return Outcome.TAKEN;
          }
        });
  }

  @Override
  public Outcome checkpoint(SnapshotId id, DiskId disk, @Nullable SnapshotId previous) {
    Volume source = shelves.of(disk);
    return copy(
        source,
        shelves.of(id),
        () -> {
          try (Closeable _ = settler.settle(disk, !driver.takesAtOnce())) {
            return previous == null && source.isBlank(firstHostId)
                ? Outcome.UNCHANGED
                : driver.checkpoint(source, shelves.of(id), existing(previous));
          }
        });
  }

  @Override
  public void restore(SnapshotId id, DiskId disk) {
    Volume source = shelves.of(id);
    copy(
        source,
        shelves.of(disk),
        () -> {
          driver.restore(source, shelves.of(disk));
          return Outcome.TAKEN;
        });
  }

  @Override
  public Set<SnapshotId> list() {
    return Failures.explain("list the snapshots", shelves::snapshotIds);
  }

  @Override
  public long usedBytes(SnapshotId id) {
    return Failures.explain("measure " + id, () -> driver.usedBytes(shelves.of(id)));
  }

  @Override
  public void delete(SnapshotId id) {
    try {
      driver.delete(shelves.of(id));
    } catch (IOException e) {
      throw Failures.of("delete " + id, e);
    }
  }

  private void fill(Volume draft, List<Path> layers, Filler filler) throws IOException {
    driver.apart(own -> {
      Volume near = driver.prepareMount(draft);
      new Overlay(layers, near.upper(), near.work()).mount(near.upper(), own);
      try (Closeable _ = () -> own.unmount(near.upper())) {
        filler.fill(near.upper(), driver::requireRoom);
      }
      return near;
    });
  }

  private static Map<String, ImageDigest> imagesOf(List<Volume> volumes) throws IOException {
    Map<String, ImageDigest> images = new HashMap<>();
    for (Volume volume : volumes) {
      try {
        images.put(volume.name(), volume.image());
      } catch (NoSuchFileException e) {
        // It was deleted meanwhile, or has no image yet.
      }
    }
    return images;
  }

  private @Nullable Volume existing(@Nullable SnapshotId id) {
    return id != null && shelves.of(id).exists() ? shelves.of(id) : null;
  }

  private static Outcome copy(Volume source, Volume target, Failures.Work<Outcome> work) {
    if (target.exists()) {
      return Outcome.TAKEN;
    }
    if (!source.exists()) {
      throw missing(source);
    }
    try {
      return work.run();
    } catch (IOException e) {
      throw source.exists() ? Failures.of("copy " + source.name(), e) : missing(source);
    }
  }

  private static CubbyException missing(Volume volume) {
    return CubbyException.notFound(
        "This machine has no disk or snapshot %s.".formatted(volume.name()),
        "It may have been deleted. List the snapshots, and use one that exists.");
  }
}
