package dev.cubby.worker.disk;

import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.LoopDevice;
import dev.cubby.worker.linux.Program;
import dev.cubby.worker.linux.UserNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the driver. An installation that has disks or snapshots keeps the one that has them. */
public final class Drivers {
  private static final Logger LOG = LoggerFactory.getLogger(Drivers.class);

  /** What keeps the btrfs driver from running. */
  public record Obstacle(String why, String remedy) {}

  private Drivers() {}

  /** What this machine lacks, as far as root can tell without making a pool. */
  public static Optional<Obstacle> obstacleToBtrfs() {
    if (UserNamespace.isNested()) {
      return obstacle(
          "Only the machine's root can mount btrfs.",
          "Run Cubby with sudo, in a new data directory.");
    }
    if (Program.MKFS_BTRFS.find().isEmpty()) {
      return obstacle("mkfs.btrfs is not installed.", "Run: apt-get install btrfs-progs");
    }
    if (!Btrfs.isAvailable()) {
      return obstacle("This kernel has no btrfs.", "Boot a kernel that has.");
    }
    if (!Files.exists(LoopDevice.CONTROL)) {
      return obstacle(
          "There are no loop devices.",
          "Run: modprobe loop. In a container, run Cubby privileged, with the host's /dev.");
    }
    return Optional.empty();
  }

  /**
   * Opens the driver for the worker's data folder.
   *
   * @throws CubbyException {@code UNAVAILABLE} if only btrfs will do, and it cannot run
   */
  static Driver open(Path data, Settings settings, Leases leases) throws IOException {
    String wanted = settings.get(Settings.DISK_DRIVER);
    PoolFile file = PoolFile.in(data);
    if (file.isExpected()) {
      Driver btrfs = reopen(file, settings, leases);
      if (!wanted.equals("directory")) {
        return btrfs;
      }
      if (!btrfs.shelves().isEmpty()) {
        LOG.warn("disk.driver is directory, but btrfs has disks or snapshots, and stays in use.");
        return btrfs;
      }
      btrfs.close();
      file.delete();
    }
    if (wanted.equals("directory")) {
      return new DirectoryDriver(
          data, settings, "disk.driver is directory. Set it to auto for instant snapshots.");
    }
    if (!new Shelves(data).isEmpty() && !UserNamespace.isNested()) {
      return new DirectoryDriver(
          data,
          settings,
          "This installation's disks were made by the directory driver. For instant snapshots, end"
              + " its sandboxes, delete its workspaces and snapshots, and restart Cubby.");
    }
    Obstacle obstacle = obstacleToBtrfs().or(() -> lackOfSpace(data, settings)).orElse(null);
    if (obstacle == null) {
      try {
        return new BtrfsDriver(file.create(PoolSpace.stepBytes(settings)), settings, leases);
      } catch (IOException e) {
        file.delete();
        obstacle =
            new Obstacle(
                "A pool could not be made in %s: %s.".formatted(data, e.getMessage()),
                "Put the data directory on a local ext4, XFS or btrfs file system.");
      }
    }
    String why = "The btrfs driver cannot run. " + obstacle.why();
    if (wanted.equals("btrfs")) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE, why, "Set disk.driver to auto, or: " + obstacle.remedy());
    }
    LOG.warn("{} Snapshots will be copies. {}", why, obstacle.remedy());
    return new DirectoryDriver(data, settings, why + " " + obstacle.remedy());
  }

  private static Driver reopen(PoolFile file, Settings settings, Leases leases) {
    if (Files.notExists(file.path())) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The pool %s, which holds every disk and snapshot, is missing.".formatted(file.path()),
          "Put it back. To start without them instead, delete %s.".formatted(file.marker()));
    }
    try {
      return new BtrfsDriver(file.mount(), settings, leases);
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The pool %s, which holds every disk and snapshot, could not be mounted: %s."
              .formatted(file.path(), e.getMessage()),
          "Run `cubby doctor`, and read `dmesg`. `btrfs check` examines the file and changes"
              + " nothing; it needs a btrfs-progs that knows simple quotas.",
          e);
    }
  }

  private static Optional<Obstacle> lackOfSpace(Path data, Settings settings) {
    long needed =
        PoolSpace.stepBytes(settings)
            + settings.get(Settings.DISK_RESERVE)
            + PoolSpace.HOST_MARGIN_BYTES;
    long free = HostSpace.freeBytes(data);
    return free >= needed
        ? Optional.empty()
        : obstacle(
            "Its pool needs %s free (disk.step and disk.reserve), and %s is."
                .formatted(Texts.bytes(needed), Texts.bytes(free)),
            "Free some space, and restart Cubby.");
  }

  private static Optional<Obstacle> obstacle(String why, String remedy) {
    return Optional.of(new Obstacle(why, remedy));
  }
}
