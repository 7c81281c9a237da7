package dev.cubby.cli.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.snapshot.Lineage;
import dev.cubby.core.store.Sqlite;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.StoreCopy;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.backup.Backups;
import dev.cubby.worker.backup.Inventory;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** Writes a backup of a running installation, whose {@link BackupLock} the caller holds. */
final class Backup {
  /** The owner's files, by their paths in the data directory. */
  static final Pattern FILES =
      Pattern.compile(
          "cubby\\.conf|owner\\.key|secrets\\.key|authority\\.pem|AGENTS\\.md|toolchains/[^/.][^/]*");

  private final Installation installation;
  private final Settings settings;
  private final Backups worker;
  private final Path scratch;
  private final BackupFile.Writer file;

  /** {@code scratch} is an empty folder in the data directory. */
  Backup(Installation installation, Settings settings, Path scratch, BackupFile.Writer file) {
    this.installation = installation;
    this.settings = settings;
    this.worker = WorkerClient.backups(installation);
    this.scratch = scratch;
    this.file = file;
  }

  BackupFile.Manifest write() throws IOException {
    // A blob is written after the store names it and deleted before the store forgets it, so the
    // links from just before and just after the copy have each one that the copy counts on.
    Path blobs = Files.createDirectory(scratch.resolve("blobs"));
    Path store = scratch.resolve(BackupFile.STORE);
    Instant takenAt = Instant.now();
    linkBlobs(blobs);
    StoreCopy.save(settings, installation.serverData(), store);
    linkBlobs(blobs);
    Inventory inventory = worker.inventory();

    file.add(BackupFile.STORE, out -> Files.copy(store, out));
    Lineage lineage;
    try (Store copy = Sqlite.open(store)) {
      lineage = copy.read(Lineage::of);
    }
    // The disks come first, since they go on changing.
    List<BackupFile.Layer<DiskId>> disks = addDisks(inventory, lineage);
    BackupFile.Manifest manifest =
        new BackupFile.Manifest(
            BackupFile.FORMAT,
            Store.VERSION,
            takenAt,
            addFiles(),
            addBlobs(blobs),
            addImages(inventory.images()),
            addSnapshots(inventory, lineage),
            disks);
    file.add(BackupFile.MANIFEST, out -> out.write(Json.MAPPER.writeValueAsBytes(manifest)));
    return manifest;
  }

  private void linkBlobs(Path links) throws IOException {
    Path folder = Blobs.folder(installation.serverData());
    for (String name : Folders.names(folder)) {
      try {
        if (Ids.isValid(BlobId.PREFIX, name)) {
          Files.createLink(links.resolve(name), folder.resolve(name));
        }
      } catch (FileAlreadyExistsException | NoSuchFileException _) {
        // It is linked already, or has just been deleted.
      }
    }
  }

  private List<BlobId> addBlobs(Path links) throws IOException {
    List<BlobId> blobs = Folders.names(links).stream().map(BlobId::new).toList();
    for (BlobId blob : blobs) {
      // The server is not trusted to lead root to other files.
      try (InputStream in = Files.newInputStream(links.resolve(blob.value()), NOFOLLOW_LINKS)) {
        file.add(blob.value(), in::transferTo);
      }
    }
    return blobs;
  }

  private List<String> addFiles() throws IOException {
    List<String> names =
        Stream.concat(
                Folders.names(installation.data()).stream(),
                Folders.names(installation.toolchains()).stream().map("toolchains/"::concat))
            .filter(FILES.asMatchPredicate())
            .filter(name -> Files.isRegularFile(installation.data().resolve(name)))
            .toList();
    for (String name : names) {
      file.add(name, out -> Files.copy(installation.data().resolve(name), out));
    }
    return names;
  }

  private ImageStore.Catalog addImages(ImageStore.Catalog catalog) throws IOException {
    for (ImageStore.Kept image : catalog.images()) {
      add(image.digest().hex(), out -> worker.exportImage(image.digest(), image.base(), out));
    }
    return catalog;
  }

  private List<BackupFile.Layer<SnapshotId>> addSnapshots(Inventory inventory, Lineage lineage)
      throws IOException {
    List<BackupFile.Layer<SnapshotId>> layers =
        Stream.concat(
                inventory.snapshots().keySet().stream()
                    .map(SnapshotId::new)
                    .filter(id -> !lineage.snapshots().containsKey(id)),
                lineage.snapshots().keySet().stream()
                    .filter(id -> inventory.snapshots().containsKey(id.value())))
            .map(id ->
                layer(
                    id,
                    requireNonNull(inventory.snapshots().get(id.value())),
                    lineage.snapshots().get(id),
                    inventory))
            .toList();
    for (BackupFile.Layer<SnapshotId> layer : layers) {
      add(layer.id().value(), out -> worker.exportSnapshot(layer.id(), layer.base(), out));
    }
    return layers;
  }

  private List<BackupFile.Layer<DiskId>> addDisks(Inventory inventory, Lineage lineage)
      throws IOException {
    List<BackupFile.Layer<DiskId>> layers = new ArrayList<>();
    for (Map.Entry<String, ImageDigest> disk : inventory.disks().entrySet()) {
      DiskId id = new DiskId(disk.getKey());
      BackupFile.Layer<DiskId> layer =
          layer(id, disk.getValue(), lineage.disks().get(id), inventory);
      add(id.value(), out -> worker.exportDisk(id, layer.base(), out));
      layers.add(layer);
    }
    return layers;
  }

  private static <T> BackupFile.Layer<T> layer(
      T id, ImageDigest image, @Nullable SnapshotId like, Inventory inventory) {
    boolean usable = like != null && image.equals(inventory.snapshots().get(like.value()));
    return new BackupFile.Layer<>(id, image, usable ? like : null);
  }

  private void add(String name, IOFunction<OutputStream, List<String>> export) throws IOException {
    file.add(
        name,
        out ->
            export
                .apply(out)
                .forEach(
                    note -> System.err.println(name + ": " + note.replaceAll("\\p{Cc}", "?"))));
  }
}
