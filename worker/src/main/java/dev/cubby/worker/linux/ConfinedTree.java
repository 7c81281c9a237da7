package dev.cubby.worker.linux;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Makes files under a root that nobody else can reach. The kernel resolves each parent folder as if
 * that root were {@code /}, and the last part of a path is replaced, never followed, so no link
 * leads outside. Paths are relative and hold no {@code .} or {@code ..}.
 */
public final class ConfinedTree implements AutoCloseable {
  /** With ids as the host sees them. */
  public record Attributes(int uid, int gid, int mode, FileTime modified) {}

  private static final long OPENAT2 = 437;
  private static final int AT_FDCWD = -100;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int AT_REMOVEDIR = 0x200;
  private static final long O_RDONLY = 0;
  private static final long O_WRONLY_CREAT_EXCL = 0x1 | 0x40 | 0x80;
  private static final long O_CLOEXEC = 0x80000;
  private static final long O_PATH = 0x200000;
  private static final long RESOLVE_NO_MAGICLINKS_IN_ROOT = 0x02 | 0x10;
  private static final int OPEN_ATTEMPTS = 100;

  private final Attributes impliedFolder;
  private final Descriptor root;
  private final byte[] buffer = new byte[256 << 10];
  private final MemorySegment nativeBuffer = Arena.ofAuto().allocate(buffer.length);

  /** Making a file changes its folder's time, so folders get their attributes last. */
  private final Map<String, Attributes> folders = new LinkedHashMap<>();

  /**
   * Starts on an empty folder.
   *
   * @param impliedFolder for the root and for parents that are never made by name
   */
  public ConfinedTree(Path root, Attributes impliedFolder) throws IOException {
    this.impliedFolder = impliedFolder;
    this.root = open(AT_FDCWD, root.toString(), O_RDONLY, 0);
    folders.put("", impliedFolder);
  }

  public void folder(String path, Attributes attributes) throws IOException {
    if (!path.isEmpty()) {
      try (Descriptor parent = parentOf(path)) {
        if (removeUnlessFolder(parent, nameOf(path))) {
          Libc.call("mkdirat", parent, nameOf(path), 0700);
        }
      }
    }
    folders.put(path, attributes);
  }

  public void file(String path, Attributes attributes, InputStream content) throws IOException {
    replace(
        path,
        (parent, name) -> {
          try (Descriptor file = openInside(parent, name, O_WRONLY_CREAT_EXCL)) {
            copy(content, file);
          }
          apply(parent, name, attributes);
        });
  }

  public void fifo(String path, Attributes attributes) throws IOException {
    replace(
        path,
        (parent, name) -> {
          Libc.call("mkfifoat", parent, name, 0600);
          apply(parent, name, attributes);
        });
  }

  public void symbolicLink(String path, Attributes attributes, String target) throws IOException {
    replace(
        path,
        (parent, name) -> {
          Libc.call("symlinkat", target, parent, name);
          applyOwnerAndTime(parent, name, attributes);
        });
  }

  public void hardLink(String path, String existing) throws IOException {
    try (Descriptor from = openFolder(folderOf(existing))) {
      replace(path, (parent, name) -> Libc.call("linkat", from, nameOf(existing), parent, name, 0));
    }
  }

  /** Completes the folders and returns once all of it would survive a power cut. */
  public void finish() throws IOException {
    for (Map.Entry<String, Attributes> entry : folders.entrySet()) {
      try (Descriptor folder = openFolder(entry.getKey())) {
        apply(folder, ".", entry.getValue());
      }
    }
    Libc.call("syncfs", root);
  }

  @Override
  public void close() throws IOException {
    root.close();
  }

  private interface Creation {
    void create(Descriptor parent, String name) throws IOException;
  }

  private void replace(String path, Creation creation) throws IOException {
    try (Descriptor parent = parentOf(path)) {
      String name = nameOf(path);
      try {
        creation.create(parent, name);
      } catch (SystemCallException e) {
        if (e.errno() != SystemCallException.EEXIST) {
          throw e;
        }
        if (!removeUnlessFolder(parent, name)) {
          Libc.call("unlinkat", parent, name, AT_REMOVEDIR);
          folders.remove(path);
        }
        creation.create(parent, name);
      }
    }
  }

  /** Whether the name is now free. */
  private static boolean removeUnlessFolder(Descriptor parent, String name) throws IOException {
    try {
      Libc.call("unlinkat", parent, name, 0);
      return true;
    } catch (SystemCallException e) {
      if (e.errno() != SystemCallException.ENOENT && e.errno() != SystemCallException.EISDIR) {
        throw e;
      }
      return e.errno() == SystemCallException.ENOENT;
    }
  }

  private Descriptor parentOf(String path) throws IOException {
    String folder = folderOf(path);
    try {
      return openFolder(folder);
    } catch (SystemCallException e) {
      if (e.errno() != SystemCallException.ENOENT || folder.isEmpty()) {
        throw e;
      }
      folder(folder, impliedFolder);
      return openFolder(folder);
    }
  }

  private Descriptor openFolder(String path) throws IOException {
    // The final dot insists on a folder; O_DIRECTORY has a different value on each architecture.
    return openInside(root, path + "/.", O_PATH);
  }

  private void copy(InputStream content, Descriptor file) throws IOException {
    for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
      MemorySegment.copy(MemorySegment.ofArray(buffer), 0, nativeBuffer, 0, count);
      for (long done = 0; done < count; ) {
        done += Libc.call("write", file, nativeBuffer.asSlice(done), count - done);
      }
    }
  }

  /** Only for what was just made and is no link, since fchmodat follows links. */
  private static void apply(Descriptor parent, String name, Attributes attributes)
      throws IOException {
    // The mode comes second, because a change of owner clears the setuid and setgid bits.
    applyOwnerAndTime(parent, name, attributes);
    Libc.call("fchmodat", parent, name, attributes.mode(), 0);
  }

  private static void applyOwnerAndTime(Descriptor parent, String name, Attributes attributes)
      throws IOException {
    Libc.call("fchownat", parent, name, attributes.uid(), attributes.gid(), AT_SYMLINK_NOFOLLOW);
    Instant time = attributes.modified().toInstant();
    long[] times = {time.getEpochSecond(), time.getNano(), time.getEpochSecond(), time.getNano()};
    Libc.call("utimensat", parent, name, times, AT_SYMLINK_NOFOLLOW);
  }

  private static Descriptor openInside(Descriptor top, String path, long flags) throws IOException {
    return open(top.number(), path, flags, RESOLVE_NO_MAGICLINKS_IN_ROOT);
  }

  private static Descriptor open(int from, String path, long flags, long resolve)
      throws IOException {
    long[] how = {flags | O_CLOEXEC, 0, resolve};
    for (int attempt = 1; ; attempt++) {
      try {
        return new Descriptor(
            Libc.call("syscall", OPENAT2, from, path, how, (long) how.length * Long.BYTES));
      } catch (SystemCallException e) {
        // A mount or rename anywhere on the machine makes the kernel give up on a link with "..".
        if (e.errno() != SystemCallException.EAGAIN || attempt == OPEN_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private static String folderOf(String path) {
    return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
