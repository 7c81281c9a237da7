package dev.cubby.cli.host;

import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.BlobId;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Store;
import dev.cubby.core.store.StoreCopy;
import dev.cubby.core.store.Stores;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.Restorer;
import dev.cubby.worker.backup.LocalBackups;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Makes a new installation from a backup. */
@Command(
    name = "restore",
    header = "Make a new data directory from a backup.",
    description = {
      "After the next cubby up its sandboxes are parked, and a command wakes one with its files."
          + " The machine, the disk driver and the database may differ from the backup's.",
      "A cubby.conf that is in the directory already takes the place of the backup's."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby restore cubby-backup.zip",
      "  cubby restore cubby-backup.zip --data /srv/cubby --store-url postgresql://cubby@db/cubby"
    })
public final class RestoreCommand implements Callable<Integer> {

  @Mixin DataOption data = new DataOption();

  @Parameters(paramLabel = "FILE", description = "A file that cubby backup wrote.")
  Path source = Path.of("");

  @Option(
      names = "--store-url",
      paramLabel = "URL",
      description = "Sets store.url: an empty PostgreSQL database, or '' for SQLite.")
  @Nullable String storeUrl;

  @Override
  public Integer call() throws InterruptedException {
    try (BackupFile.Reader file = new BackupFile.Reader(source)) {
      DataDirectory directory = data.directory();
      requireNew(directory);
      Rootless.becomeRoot(directory);
      BackupFile.Manifest manifest = file.manifest();
      if (!manifest.files().stream().allMatch(Backup.FILES.asMatchPredicate())) {
        throw file.damaged();
      }
      file.verify();
      directory.adopt();
      try (Claim _ = Claim.take(directory)) {
        requireNew(directory);
        Settings settings = configureOrLeave(directory, file, manifest);
        directory.setRestoring(true);
        restore(directory.install(), settings, file, manifest);
        directory.setRestoring(false);
      }
      System.out.printf(
          "Restored %s, as of %s.%nStart it with: %s%n",
          manifest.summary(),
          manifest.takenAt().truncatedTo(ChronoUnit.SECONDS),
          directory.command("up"));
      return 0;
    } catch (IOException e) {
      throw HostFiles.failure("The backup could not be restored", e);
    }
  }

  private static void requireNew(DataDirectory directory) throws IOException {
    directory.requireNotRestoring();
    if (directory.installation().isPresent()) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "%s holds an installation, and a restore replaces none.".formatted(directory.path()),
          "Choose a new directory with --data, or move that one away after cubby down.");
    }
  }

  /** Settings that were refused must not stay, or the next try would take them for the owner's. */
  private Settings configureOrLeave(
      DataDirectory directory, BackupFile.Reader file, BackupFile.Manifest manifest)
      throws IOException {
    Path path = directory.path().resolve(DataDirectory.SETTINGS);
    byte[] owners = Files.exists(path) ? Files.readAllBytes(path) : null;
    try {
      return configure(directory, file, manifest);
    } catch (IOException | RuntimeException e) {
      if (owners == null) {
        Files.deleteIfExists(path);
      } else {
        Files.write(path, owners);
      }
      throw e;
    }
  }

  /** Writes the settings, and checks them while a retry can still change them. */
  private Settings configure(
      DataDirectory directory, BackupFile.Reader file, BackupFile.Manifest manifest)
      throws IOException {
    if (manifest.files().contains(DataDirectory.SETTINGS)
        && Files.notExists(directory.path().resolve(DataDirectory.SETTINGS))) {
      put(directory.path(), DataDirectory.SETTINGS, file);
    }
    if (storeUrl != null) {
      directory.settingsFile().set(Settings.STORE_URL, storeUrl.strip());
    }
    Settings settings = directory.settingsFile().load(System.getenv(), Map.of());
    String stored = directory.settingsFile().load(Map.of(), Map.of()).get(Settings.STORE_URL);
    if (!stored.equals(settings.get(Settings.STORE_URL))) {
      throw CubbyException.invalid(
          "%s names another store than the restored settings do, and a start without it would find nothing."
              .formatted(Settings.STORE_URL.variable()),
          "Unset it, or pass the same URL as --store-url.");
    }
    StoreCopy.requireEmpty(settings);
    return settings;
  }

  private static void restore(
      Installation installation,
      Settings settings,
      BackupFile.Reader file,
      BackupFile.Manifest manifest)
      throws IOException {
    HostFiles.directory(installation.toolchains(), HostFiles.Owner.ROOT, 0755);
    for (String name : manifest.files()) {
      if (!name.equals(DataDirectory.SETTINGS)) {
        put(installation.data(), name, file);
      }
    }
    Restorer.fill(installation, settings, worker -> restoreDisks(worker, file, manifest));

    Path folder = Folders.ensure(installation.serverData(), 0700);
    Blobs blobs = Blobs.open(settings, folder);
    for (BlobId blob : manifest.blobs()) {
      file.read(blob.value(), in -> blobs.write(blob, in::transferTo));
    }
    // Last, since a database that was filled cannot take a second try.
    Path scratch = Folders.ensure(installation.data().resolve("store" + HostFiles.PARTIAL), 0700);
    file.read(BackupFile.STORE, in -> Files.copy(in, scratch.resolve(BackupFile.STORE)));
    try (Store store = Stores.open(settings, folder)) {
      StoreCopy.load(scratch.resolve(BackupFile.STORE), store);
    }
    Folders.delete(scratch);
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.toList()) {
        Folders.setOwner(path, installation.serverId(), installation.serverId());
      }
    }
    Folders.syncFileSystem(folder);
  }

  private static void restoreDisks(
      LocalBackups worker, BackupFile.Reader file, BackupFile.Manifest manifest)
      throws IOException {
    for (ImageStore.Kept image : manifest.images().images()) {
      file.read(image.digest().hex(), in -> worker.importImage(image, in));
    }
    worker.importTags(manifest.images());
    for (BackupFile.Layer<SnapshotId> layer : manifest.snapshots()) {
      file.read(
          layer.id().value(),
          in -> worker.importSnapshot(layer.id(), layer.image(), layer.base(), in));
    }
    for (BackupFile.Layer<DiskId> layer : manifest.disks()) {
      file.read(
          layer.id().value(), in -> worker.importDisk(layer.id(), layer.image(), layer.base(), in));
    }
  }

  /** The server reads the instructions and the recipes, and only root the rest. */
  private static void put(Path data, String name, BackupFile.Reader file) throws IOException {
    Path path = data.resolve(name);
    Files.deleteIfExists(path);
    Files.createFile(
        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    try (OutputStream out = Files.newOutputStream(path)) {
      file.read(name, in -> in.transferTo(out));
    }
    if (name.equals("AGENTS.md") || name.startsWith("toolchains/")) {
      Folders.setMode(path, 0644);
    }
  }
}
