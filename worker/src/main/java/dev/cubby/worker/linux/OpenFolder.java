package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cubby.core.tar.Raw;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A folder whose content is hostile, but which nothing else is changing. Names are {@link Raw} and
 * have one part; {@code .} is the folder itself. No link is followed. For one thread.
 */
public final class OpenFolder implements Closeable {
  /** Receives a folder's entries. */
  public interface Listener {
    void entry(String name, long inode) throws IOException;
  }

  static final int AT_SYMLINK_NOFOLLOW = 0x100;

  private static final long OPENAT2 = 437;
  private static final long O_RDONLY = 0;
  private static final long O_WRONLY_CREAT_EXCL = 0x1 | 0x40 | 0x80;
  private static final long O_NONBLOCK = 0x800;
  private static final long O_NOATIME = 0x40000;
  private static final long O_CLOEXEC = 0x80000;
  private static final long RESOLVE_NO_SYMLINKS_BENEATH = 0x04 | 0x08;
  private static final long RESOLVE_NO_MAGICLINKS_IN_ROOT = 0x02 | 0x10;
  private static final int OPEN_ATTEMPTS = 100;
  private static final int SEEK_SET = 0;
  private static final int PATH_MAX = 4096;
  private static final int LISTING_BYTES = 16 << 10;
  private static final int DIRENT_LENGTH = 16;
  private static final int DIRENT_NAME = 19;

  private final Descriptor descriptor;

  private OpenFolder(Descriptor descriptor) {
    this.descriptor = descriptor;
  }

  /** Opens a path that is Cubby's own. */
  public static OpenFolder open(Path path) throws IOException {
    return new OpenFolder(Descriptor.open(path));
  }

  public OpenFolder folder(String name) throws IOException {
    return folder(name, RESOLVE_NO_SYMLINKS_BENEATH);
  }

  /** Opens for reading what {@link #status} has shown to be a regular file. */
  public OpenFile file(String name) throws IOException {
    return new OpenFile(open(name, O_RDONLY | O_NONBLOCK, RESOLVE_NO_SYMLINKS_BENEATH));
  }

  /** Null if there is no such entry. */
  public @Nullable Status find(String name) throws IOException {
    try {
      return status(name);
    } catch (SystemCallException e) {
      FileErrors.expect(e, Errno.ENOENT);
      return null;
    }
  }

  public Status status(String name) throws IOException {
    return Status.of(descriptor, name, AT_SYMLINK_NOFOLLOW);
  }

  public String linkTarget(String name) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment target = arena.allocate(PATH_MAX);
      return Raw.of(
          target, 0, Libc.call("readlinkat", descriptor, Raw.bytes(name), target, PATH_MAX));
    }
  }

  public Xattrs xattrs(String name) {
    return new Xattrs(descriptor.path() + "/" + name);
  }

  /** Lists the entries in no order, a few at a time. The listener may delete what it is given. */
  public void list(Listener listener) throws IOException {
    Libc.call("lseek", descriptor, 0, SEEK_SET);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment entries = arena.allocate(LISTING_BYTES, Long.BYTES);
      for (int end; (end = Libc.call("getdents64", descriptor, entries, LISTING_BYTES)) > 0; ) {
        for (long at = 0; at < end; at += entries.get(JAVA_CHAR, at + DIRENT_LENGTH)) {
          int length = 0;
          while (entries.get(JAVA_BYTE, at + DIRENT_NAME + length) != 0) {
            length++;
          }
          String name = Raw.of(entries, at + DIRENT_NAME, length);
          if (!name.equals(".") && !name.equals("..")) {
            listener.entry(name, entries.get(JAVA_LONG, at));
          }
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }

  Descriptor descriptor() {
    return descriptor;
  }

  /** Opens a folder by a path of any number of parts, following links as if this were the root. */
  OpenFolder resolve(String path) throws IOException {
    return folder(path, RESOLVE_NO_MAGICLINKS_IN_ROOT);
  }

  OpenFile createFile(String name) throws IOException {
    return new OpenFile(open(name, O_WRONLY_CREAT_EXCL, RESOLVE_NO_SYMLINKS_BENEATH));
  }

  private OpenFolder folder(String path, long resolve) throws IOException {
    // The final dot insists on a folder; O_DIRECTORY has a different value on each architecture.
    return new OpenFolder(open(path + "/.", O_RDONLY, resolve));
  }

  private Descriptor open(String path, long flags, long resolve) throws IOException {
    long[] how = {flags | O_NOATIME | O_CLOEXEC, 0, resolve};
    long howBytes = (long) how.length * Long.BYTES;
    for (int attempt = 1; ; attempt++) {
      try {
        return new Descriptor(
            Libc.call("syscall", OPENAT2, descriptor, Raw.bytes(path), how, howBytes));
      } catch (SystemCallException e) {
        // A mount or rename anywhere on the machine makes the kernel give up on a link with "..".
        if (e.errno() != SystemCallException.EAGAIN || attempt == OPEN_ATTEMPTS) {
          throw e;
        }
      }
    }
  }
}
