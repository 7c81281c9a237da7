package dev.cubby.cli.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.BackupLock;
import dev.cubby.worker.linux.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.commons.io.output.CloseShieldOutputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Saves a running installation in one file. */
@Command(
    name = "backup",
    header = "Save this machine's running Cubby in one file.",
    description = {
      "It holds the store, settings, keys, images, disks, snapshots and artifacts, so guard it like"
          + " the data directory. Sandboxes run on meanwhile. cubby restore reads it."
    })
public final class BackupCommand implements Callable<Integer> {
  @Mixin DataOption data = new DataOption();

  @Parameters(paramLabel = "FILE", description = "The file to write. It must not exist.")
  Path target = Path.of("");

  @Override
  public Integer call() throws InterruptedException {
    try {
      DataDirectory directory = data.directory();
      Installation installation = directory.installation().orElse(null);
      if (installation == null || directory.serverUrl().isEmpty()) {
        throw new CubbyException(
            ErrorCode.UNAVAILABLE,
            "No Cubby is running on %s.".formatted(directory.path()),
            "Name its directory with --data, or first run: " + directory.command("up"));
      }
      if (Files.exists(target, NOFOLLOW_LINKS)) {
        throw new CubbyException(
            ErrorCode.CONFLICT, target + " exists.", "Name a new file, such as cubby-backup.zip.");
      }
      Rootless.becomeRoot(directory);
      Rootless.mountRunFolder(directory, installation);
      RunningStorage storage = RunningStorage.read(installation);
      BackupFile.Manifest saved;
      try (Closeable _ = BackupLock.take(installation)) {
        saved = write(installation, storage.asSettings());
      }
      if (!storage.bucket().isEmpty()) {
        System.err.println(
            "What is in the bucket is not in it: artifacts, cached builds and archived"
                + " workspaces.");
      }
      System.out.printf(
          "Saved %s in %s (%s).%n", saved.summary(), target, Texts.bytes(Files.size(target)));
      return 0;
    } catch (IOException e) {
      throw HostFiles.failure("No backup was made", e);
    }
  }

  private BackupFile.Manifest write(Installation installation, Settings settings)
      throws IOException {
    Path scratch = installation.data().resolve("backup" + HostFiles.PARTIAL);
    Path partial = Path.of(target + HostFiles.PARTIAL);
    Folders.delete(scratch);
    Files.deleteIfExists(partial);
    try (Closeable _ = () -> Folders.delete(scratch);
        Closeable _ = () -> Files.deleteIfExists(partial);
        FileChannel channel =
            FileChannel.open(
                partial,
                Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                PosixFilePermissions.asFileAttribute(
                    PosixFilePermissions.fromString("rw-------")))) {
      BackupFile.Manifest saved;
      try (BackupFile.Writer file =
          new BackupFile.Writer(CloseShieldOutputStream.wrap(Channels.newOutputStream(channel)))) {
        saved = new Backup(installation, settings, Folders.ensure(scratch, 0700), file).write();
      }
      channel.force(true);
      HostFiles.assign(partial, HostFiles.Owner.caller(System.getenv()), 0600);
      Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
      Folders.sync(target.toAbsolutePath().resolveSibling("."));
      return saved;
    }
  }
}
