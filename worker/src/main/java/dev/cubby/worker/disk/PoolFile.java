package dev.cubby.worker.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.LoopDevice;
import dev.cubby.worker.linux.Program;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * The file that holds the btrfs driver's file system. All of it is always allocated: a pool that
 * met a full host would turn read-only and lose what it had not written out.
 *
 * @param marker exists once the pool does, so that a missing pool is not taken for a new one
 */
record PoolFile(Path path, Path marker, Path mountPoint) {
  /** The end of the file, which the file system is given only to let a disk start. */
  static final long SPARE_BYTES = 32L << 20;

  private static final Duration FORMAT_DEADLINE = Duration.ofMinutes(2);

  static PoolFile in(Path data) {
    return new PoolFile(data.resolve("pool.btrfs"), data.resolve("driver"), data.resolve("pool"));
  }

  boolean isExpected() {
    return Files.exists(path) || Files.exists(marker);
  }

  /** Makes and mounts a new pool. A failure or a crash leaves either none, or a whole one. */
  MountedPool create(long bytes) throws IOException {
    Path draft = path.resolveSibling("draft-" + path.getFileName());
    Files.deleteIfExists(draft);
    try (Closeable _ = () -> Files.deleteIfExists(draft);
        Descriptor file = Descriptor.openOrCreate(draft)) {
      file.preferInPlace();
      file.allocate(bytes);
      // The host's own storage decides on redundancy, and a discard would punch holes in the file.
      Program.MKFS_BTRFS.run(
          List.of(
              "--quiet",
              "--nodiscard",
              "--metadata=single",
              "--byte-count=" + (bytes - SPARE_BYTES),
              file.pathForOthers().toString()),
          "",
          FORMAT_DEADLINE);
      MountedPool pool = MountedPool.mount(draft, mountPoint);
      try {
        Files.move(draft, path, ATOMIC_MOVE);
        Folders.sync(path.resolveSibling("."));
        Files.writeString(marker, "btrfs\n");
        return pool;
      } catch (IOException e) {
        pool.close();
        throw e;
      }
    }
  }

  /** Throws {@code UNAVAILABLE} if the file has holes that cannot be filled. */
  MountedPool mount() throws IOException {
    fillHoles();
    return MountedPool.mount(path, mountPoint);
  }

  /** Waits until the kernel has written the pool out and detached it, once nothing uses it. */
  void awaitRelease() throws IOException {
    if (Files.exists(path) && !LoopDevice.awaitDetached(path)) {
      throw new IOException(path + " is still in use; `losetup --list` shows its device");
    }
  }

  void delete() throws IOException {
    Files.deleteIfExists(marker);
    Files.deleteIfExists(path);
  }

  /** Programs that copy files leave out the parts that were never written. */
  private void fillHoles() throws IOException {
    long missing;
    try (Inode file = Inode.open(path)) {
      missing = file.status().size() - file.status().usedBytes();
    }
    if (missing <= 0) {
      return;
    }
    // An attempt that fails keeps what it got, and would leave the host with nothing.
    long free = HostSpace.freeBytes(path);
    if (free < missing + PoolSpace.HOST_MARGIN_BYTES) {
      throw sparse(missing, "only %s is free".formatted(Texts.bytes(free)));
    }
    try (Descriptor file = Descriptor.openOrCreate(path)) {
      file.fillHoles();
    } catch (IOException e) {
      throw sparse(missing, String.valueOf(e.getMessage()));
    }
  }

  private CubbyException sparse(long missingBytes, String why) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The pool %s is sparse, as after a copy, and would lose data if its file system filled up. The %s that it lacks could not be allocated: %s. Nothing was lost."
            .formatted(path, Texts.bytes(missingBytes), why),
        "Free %s there, or move the data directory to a larger ext4, XFS or btrfs file system."
            .formatted(Texts.bytes(missingBytes + PoolSpace.HOST_MARGIN_BYTES)));
  }
}
