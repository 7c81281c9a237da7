package dev.cubby.worker.linux;

import dev.cubby.core.id.Ids;
import dev.cubby.core.tar.Raw;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * Makes exact copies of what a {@link LiveWalk} visits, in a place that nobody else can reach. It
 * has a present folder, as the walk does.
 */
public final class Replica implements Closeable {
  /** Hears of each piece of work beforehand, and can refuse it by throwing. */
  public interface Budget {
    void spend(long bytes) throws IOException;
  }

  private static final long PIECE_BYTES = 8 << 20;
  private static final long INODE_BYTES = 4096;
  private static final int O_WRONLY = 1;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;
  private static final int SYNC_FILE_RANGE_WAIT_BEFORE_AND_WRITE = 3;
  private static final long FICLONE = 0x40049409;
  private static final Set<Integer> CANNOT_CLONE =
      Set.of(Errno.EOPNOTSUPP, Errno.EXDEV, Errno.EINVAL, Errno.ENOTTY);
  private static final Set<Integer> NO_ATTRIBUTE = Set.of(Errno.ENODATA, Errno.EOPNOTSUPP);
  private static final List<String> INHERITED =
      List.of("system.posix_acl_access", "system.posix_acl_default");

  private final String rootName;
  private final Budget budget;
  private Inode folder;
  private boolean cloning = true;

  /** The first folder that is copied becomes {@code root}, which must not exist. */
  public Replica(Path root, Budget budget) throws IOException {
    this.rootName = String.valueOf(root.getFileName());
    this.budget = budget;
    this.folder = Inode.open(root.resolveSibling("."));
  }

  /** Copies a folder without its content, and goes into the copy. */
  public void enter(Inode source) throws IOException {
    String name = source.name().isEmpty() ? rootName : source.name();
    budget.spend(INODE_BYTES);
    remove(name);
    Libc.call("mkdirat", folder.descriptor(), Raw.bytes(name), 0700);
    moveTo(name);
    copyAttributes(source, folder);
  }

  /** Gives the present folder its times, which its content has changed, and goes up. */
  public void leave(Status source) throws IOException {
    setTimes(".", source);
    moveTo("..");
  }

  /** Copies anything but a folder, and returns the copy for the caller to close. */
  public Inode copy(Inode source) throws IOException {
    Status status = source.status();
    byte[] name = Raw.bytes(source.name());
    budget.spend(INODE_BYTES);
    remove(source.name());
    if (status.type() == Status.Type.SYMBOLIC_LINK) {
      Libc.call("symlinkat", Raw.bytes(source.linkTarget()), folder.descriptor(), name);
    } else {
      // Device 0 is a whiteout, and gives access to nothing.
      Libc.call("mknodat", folder.descriptor(), name, status.type().bits, 0);
    }
    Inode copy = child(source.name());
    try {
      if (status.type() == Status.Type.FILE && status.size() > 0) {
        copyContent(source, copy);
      }
      copyAttributes(source, copy);
      setTimes(source.name(), status);
      return copy;
    } catch (IOException | RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  /** Puts a hard link in the present folder; false if that file can have no more. */
  public boolean link(Inode existing, String name) throws IOException {
    remove(name);
    return existing.link(folder, name);
  }

  @Override
  public void close() throws IOException {
    folder.close();
  }

  /** A name comes twice if the sandbox deletes it and makes it anew during the walk. */
  private void remove(String name) throws IOException {
    if (Libc.attempt(
        Set.of(Errno.ENOENT),
        "faccessat",
        folder.descriptor(),
        Raw.bytes(name),
        0,
        AT_SYMLINK_NOFOLLOW)) {
      Path aside = folder.descriptor().pathForOthers().resolve(Ids.randomText(24));
      Libc.call("renameat", folder.descriptor(), Raw.bytes(name), folder.descriptor(), aside);
      Folders.delete(aside);
    }
  }

  private void copyContent(Inode source, Inode copy) throws IOException {
    try (Descriptor from = source.read();
        Descriptor to =
            new Descriptor(
                Libc.call("open", copy.descriptor().path(), O_WRONLY | Inode.O_CLOEXEC))) {
      // A write through a mapping changes the file's times only if the page has been written out.
      Libc.call("sync_file_range", from, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE_AND_WRITE);
      cloning = cloning && Libc.attempt(CANNOT_CLONE, "ioctl", to, FICLONE, from);
      if (!cloning) {
        copyData(from, to, source.status().size());
      }
    }
  }

  private void copyData(Descriptor from, Descriptor to, long size) throws IOException {
    Libc.call("ftruncate", to, size);
    for (long at = seek(from, 0, SEEK_DATA); at < size; at = seek(from, at, SEEK_DATA)) {
      long length = Math.min(Math.min(seek(from, at, SEEK_HOLE), size) - at, PIECE_BYTES);
      budget.spend(length);
      long copied =
          Libc.callForLong(
              "copy_file_range", from, new long[] {at}, to, new long[] {at}, length, 0);
      // Nothing is copied where the sandbox has just cut the file or punched a hole.
      at += Math.max(copied, 1);
    }
  }

  private static long seek(Descriptor file, long from, int what) throws IOException {
    try {
      return Libc.callForLong("lseek", file, from, what);
    } catch (SystemCallException e) {
      if (e.errno() == Errno.ENXIO) {
        return Long.MAX_VALUE;
      }
      throw e;
    }
  }

  /** In this order, because a change of owner clears the setuid bit and a file's capabilities. */
  private static void copyAttributes(Inode source, Inode copy) throws IOException {
    Status status = source.status();
    Path path = copy.descriptor().path();
    Libc.call("chown", path, status.uid(), status.gid());
    if (status.type() != Status.Type.SYMBOLIC_LINK) {
      for (String inherited : INHERITED) {
        Libc.attempt(NO_ATTRIBUTE, "removexattr", path, inherited);
      }
      Libc.call("chmod", path, status.mode());
    }
    for (String name : source.attributeNames()) {
      String value = source.attribute(name).orElse(null);
      if (value != null) {
        copy.setAttribute(name, value);
      }
    }
  }

  private void setTimes(String name, Status status) throws IOException {
    Instant accessed = status.accessed();
    Instant modified = status.modified();
    long[] times = {
      accessed.getEpochSecond(), accessed.getNano(),
      modified.getEpochSecond(), modified.getNano()
    };
    Libc.call("utimensat", folder.descriptor(), Raw.bytes(name), times, AT_SYMLINK_NOFOLLOW);
  }

  private void moveTo(String name) throws IOException {
    try (Inode _ = folder) {
      folder = child(name);
    }
  }

  /** What has been made under a name in the present folder, for the caller to close. */
  public Inode child(String name) throws IOException {
    return folder.child(name).orElseThrow(() -> new IOException("The copy has been deleted"));
  }
}
