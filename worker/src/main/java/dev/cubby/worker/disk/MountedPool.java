package dev.cubby.worker.disk;

import dev.cubby.core.settings.HostSpace;
import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.LoopDevice;
import dev.cubby.worker.linux.Namespaces;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The pool, mounted in a namespace that only this worker holds. Each sandbox's overlay holds the
 * file system too, so a later worker finds it still alive, and it is gone with the last of them.
 */
final class MountedPool implements Closeable {
  private static final String OPTIONS = "nodiscard,space_cache=v2";

  private final Descriptor file;
  private final LoopDevice loop;
  private final Path mountPoint;
  private final Descriptor mounts;
  private final Btrfs btrfs;

  private MountedPool(Path path, LoopDevice loop, Path mountPoint, Namespaces own)
      throws IOException {
    own.mountBtrfs(loop.path(), mountPoint, OPTIONS);
    this.loop = loop;
    this.mountPoint = mountPoint;
    this.file = Descriptor.openOrCreate(path);
    this.mounts = own.keepMounts();
    this.btrfs = Btrfs.open(mountPoint);
  }

  static MountedPool mount(Path file, Path mountPoint) throws IOException {
    Folders.ensure(mountPoint, 0700);
    LoopDevice loop = LoopDevice.of(file);
    try {
      return Namespaces.lasting(own -> new MountedPool(file, loop, mountPoint, own));
    } catch (IOException | RuntimeException e) {
      loop.close();
      throw e;
    }
  }

  Btrfs btrfs() {
    return btrfs;
  }

  /** The top folder, for any thread to read and write. */
  Path root() {
    return btrfs.path();
  }

  <T> T apart(Namespaces.Work<T> work) throws IOException {
    return Namespaces.apart(mounts, work);
  }

  /** The same folder on a thread of {@link #apart}: overlay takes none from another namespace. */
  Path near(Path folder) {
    return mountPoint.resolve(root().relativize(folder));
  }

  long fileBytes() throws IOException {
    return Files.size(file.path());
  }

  /** A path on the host's file system that holds the pool. */
  Path hostPath() {
    return file.path();
  }

  long hostFreeBytes() {
    return HostSpace.freeBytes(hostPath());
  }

  /** In such an order that the file system is never larger than its file. */
  void resize(long fileBytes) throws IOException {
    long inside = fileBytes - PoolFile.SPARE_BYTES;
    boolean shrinks = fileBytes < fileBytes();
    if (shrinks) {
      btrfs.resize(inside);
    }
    file.allocate(fileBytes);
    loop.refreshSize();
    if (!shrinks) {
      btrfs.resize(inside);
    }
  }

  @Override
  public void close() throws IOException {
    try (loop;
        mounts;
        file) {
      btrfs.close();
    }
  }
}
