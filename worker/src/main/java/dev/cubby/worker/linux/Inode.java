package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A file of any kind, held by descriptor: it stays the same file whatever happens to its name.
 * Names are bytes to the kernel, so here they are strings with one character for each byte.
 */
public final class Inode implements Closeable {
  /** Of what a file is. Whiteouts, FIFOs and sockets are special. */
  public enum Kind {
    FOLDER,
    FILE,
    LINK,
    SPECIAL
  }

  /** What the kernel said of a file when it was opened. The mode includes the type's bits. */
  public record Status(
      long number,
      int mode,
      int uid,
      int gid,
      int links,
      long sizeBytes,
      long usedBytes,
      Instant accessed,
      Instant modified,
      Instant changed) {
    public Kind kind() {
      return switch (mode & TYPE_BITS) {
        case 0040000 -> Kind.FOLDER;
        case 0100000 -> Kind.FILE;
        case 0120000 -> Kind.LINK;
        default -> Kind.SPECIAL;
      };
    }

    /** No other device file can be made in a sandbox. */
    public boolean isWhiteout() {
      return (mode & TYPE_BITS) == 0020000;
    }
  }

  static final int O_CLOEXEC = 0x80000;

  private static final int TYPE_BITS = 0170000;
  private static final int O_NONBLOCK = 0x800;
  private static final int O_NOATIME = 0x40000;
  private static final int O_PATH = 0x200000;
  private static final int O_NOFOLLOW =
      System.getProperty("os.arch").equals("aarch64") ? 0x8000 : 0x20000;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int STATX_BASIC_STATS = 0x7ff;
  private static final int STATX_BYTES = 256;
  private static final int MAX_LINK_BYTES = 4096;
  private static final int MAX_ATTRIBUTE_BYTES = 64 << 10;

  private final Descriptor descriptor;
  private final String name;
  private final Status status;

  private Inode(int number, String name) throws IOException {
    this.descriptor = new Descriptor(number);
    this.name = name;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment statx = arena.allocate(STATX_BYTES, Long.BYTES);
      Libc.call("statx", descriptor, "", AT_EMPTY_PATH, STATX_BASIC_STATS, statx);
      status =
          new Status(
              statx.get(JAVA_LONG, 32),
              Short.toUnsignedInt(statx.get(JAVA_SHORT, 28)),
              statx.get(JAVA_INT, 20),
              statx.get(JAVA_INT, 24),
              statx.get(JAVA_INT, 16),
              statx.get(JAVA_LONG, 40),
              statx.get(JAVA_LONG, 48) * 512,
              time(statx, 64),
              time(statx, 112),
              time(statx, 96));
    } catch (IOException e) {
      descriptor.close();
      throw e;
    }
  }

  /** Opens a path that no sandbox can rewrite. */
  public static Inode open(Path path) throws IOException {
    return new Inode(Libc.call("open", path, O_PATH | O_CLOEXEC), "");
  }

  /** What has this name in this folder, if anything. A link is not followed. */
  public Optional<Inode> child(String childName) throws IOException {
    try {
      int flags = O_PATH | O_NOFOLLOW | O_CLOEXEC;
      return Optional.of(
          new Inode(Libc.call("openat", descriptor, bytes(childName), flags), childName));
    } catch (SystemCallException e) {
      if (e.errno() == Errno.ENOENT || e.errno() == Errno.ENOTDIR) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The name under which it was found in its folder. */
  public String name() {
    return name;
  }

  public Status status() {
    return status;
  }

  /** The names of its extended attributes, sorted. */
  public List<String> attributeNames() throws IOException {
    if (Libc.call("listxattr", descriptor.path(), Libc.NULL, 0) == 0) {
      return List.of();
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment names = arena.allocate(MAX_ATTRIBUTE_BYTES);
      int length = Libc.call("listxattr", descriptor.path(), names, MAX_ATTRIBUTE_BYTES);
      return Stream.of(text(names, length).split("\0"))
          .filter(each -> !each.isEmpty())
          .sorted()
          .toList();
    }
  }

  public Optional<String> attribute(String attribute) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(MAX_ATTRIBUTE_BYTES);
      int length =
          Libc.call("getxattr", descriptor.path(), bytes(attribute), value, MAX_ATTRIBUTE_BYTES);
      return Optional.of(text(value, length));
    } catch (SystemCallException e) {
      if (e.errno() == Errno.ENODATA) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public void setAttribute(String attribute, String value) throws IOException {
    Libc.call("setxattr", descriptor.path(), bytes(attribute), bytes(value), value.length(), 0);
  }

  /** Gives it a further name. False if it has been deleted, or can have no more. */
  public boolean link(Inode folder, String newName) throws IOException {
    return Libc.attempt(
        Set.of(Errno.ENOENT, Errno.EMLINK),
        "linkat",
        descriptor,
        "",
        folder.descriptor,
        bytes(newName),
        AT_EMPTY_PATH);
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }

  Descriptor descriptor() {
    return descriptor;
  }

  /** Opens a file or folder for reading, which waits for no lease and leaves its times alone. */
  Descriptor read() throws IOException {
    return new Descriptor(Libc.call("open", descriptor.path(), O_NONBLOCK | O_NOATIME | O_CLOEXEC));
  }

  String linkTarget() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment target = arena.allocate(MAX_LINK_BYTES);
      return text(target, Libc.call("readlinkat", descriptor, "", target, MAX_LINK_BYTES));
    }
  }

  static byte[] bytes(String raw) {
    return raw.getBytes(ISO_8859_1);
  }

  static String text(MemorySegment memory, long length) {
    return new String(memory.asSlice(0, length).toArray(JAVA_BYTE), ISO_8859_1);
  }

  private static Instant time(MemorySegment statx, int offset) {
    // btrfs takes any time, and Instant does not.
    long seconds =
        Math.clamp(
            statx.get(JAVA_LONG, offset),
            Instant.MIN.getEpochSecond(),
            Instant.MAX.getEpochSecond());
    return Instant.ofEpochSecond(seconds, statx.get(JAVA_INT, offset + Long.BYTES));
  }
}
