package dev.cubby.worker.backup;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.tar.Allowance;
import dev.cubby.worker.contents.LocalContents;
import dev.cubby.worker.disk.LocalSnapshots;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.layer.Layers;
import dev.cubby.worker.layer.MergedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what this machine keeps for a backup, and fills a new one from that. */
public final class LocalBackups implements Backups {
  /** Always the same, so that a backup clears away what a killed one left. */
  private static final SnapshotId SCRATCH =
      new SnapshotId(SnapshotId.PREFIX + "_" + "0".repeat(20));

  private final ImageStore images;
  private final LocalSnapshots snapshots;
  private final LocalContents contents;
  private final Layers layers;

  public LocalBackups(Installation installation, ImageStore images, LocalSnapshots snapshots) {
    this.images = images;
    this.snapshots = snapshots;
    this.contents = new LocalContents(installation, snapshots);
    this.layers = new Layers(installation.firstHostId());
  }

  @Override
  public Inventory inventory() throws IOException {
    snapshots.delete(SCRATCH);
    // The images last, so that they include all that the others lie over.
    Map<String, ImageDigest> disks = snapshots.imagesOfDisks();
    Map<String, ImageDigest> kept = snapshots.imagesOfSnapshots();
    return new Inventory(images.catalog(), kept, disks);
  }

  @Override
  public List<String> exportImage(ImageDigest image, @Nullable ImageDigest base, OutputStream layer)
      throws IOException {
    if (base == null) {
      return images.pack(image, layer);
    }
    try (MergedFolder before = MergedFolder.root(images.rootfs(base), List.of());
        MergedFolder after = MergedFolder.root(images.rootfs(image), List.of())) {
      return layers.pack(before, after, layer);
    }
  }

  @Override
  public List<String> exportSnapshot(SnapshotId id, @Nullable SnapshotId base, OutputStream layer)
      throws IOException {
    return contents.exportChanges(base, id, layer);
  }

  @Override
  public synchronized List<String> exportDisk(
      DiskId id, @Nullable SnapshotId base, OutputStream layer) throws IOException {
    snapshots.delete(SCRATCH);
    snapshots.take(SCRATCH, id, base);
    try (Closeable _ = () -> snapshots.delete(SCRATCH)) {
      return exportSnapshot(SCRATCH, base, layer);
    }
  }

  public void importImage(ImageStore.Kept image, InputStream layer) throws IOException {
    images.restore(image, layer);
  }

  public void importTags(ImageStore.Catalog catalog) throws IOException {
    images.restoreTags(catalog);
  }

  public void importSnapshot(
      SnapshotId id, ImageDigest image, @Nullable SnapshotId base, InputStream layer)
      throws IOException {
    LocalSnapshots.Filler filler =
        (root, room) -> layers.apply(layer, root, new Allowance(Long.MAX_VALUE, room));
    if (base == null) {
      snapshots.create(id, image, filler);
    } else {
      snapshots.createOver(id, base, filler);
    }
  }

  public void importDisk(DiskId id, ImageDigest image, @Nullable SnapshotId base, InputStream layer)
      throws IOException {
    importSnapshot(SCRATCH, image, base, layer);
    snapshots.restore(SCRATCH, id);
    snapshots.delete(SCRATCH);
  }
}
