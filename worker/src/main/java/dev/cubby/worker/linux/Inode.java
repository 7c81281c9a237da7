package dev.cubby.worker.linux;

import dev.cubby.core.tar.Raw;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A file of any kind, held by descriptor: it stays the same file whatever happens to its name.
 * Names are {@link Raw}.
 */
public final class Inode implements Closeable {
  static final int O_CLOEXEC = 0x80000;

  private static final int O_NONBLOCK = 0x800;
  private static final int O_NOATIME = 0x40000;
  private static final int O_PATH = 0x200000;
  private static final int O_NOFOLLOW =
      System.getProperty("os.arch").equals("aarch64") ? 0x8000 : 0x20000;
  static final int AT_EMPTY_PATH = 0x1000;
  private static final int MAX_LINK_BYTES = 4096;
  private static final int MAX_ATTRIBUTE_BYTES = 64 << 10;

  private final Descriptor descriptor;
  private final String name;
  private final Status status;

  private Inode(int number, String name) throws IOException {
    this.descriptor = new Descriptor(number);
    this.name = name;
    try {
      status = Status.of(descriptor, "", AT_EMPTY_PATH);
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
          new Inode(Libc.call("openat", descriptor, Raw.bytes(childName), flags), childName));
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
      return Stream.of(Raw.of(names, 0, length).split("\0"))
          .filter(each -> !each.isEmpty())
          .sorted()
          .toList();
    }
  }

  public Optional<String> attribute(String attribute) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment value = arena.allocate(MAX_ATTRIBUTE_BYTES);
      int length =
          Libc.call(
              "getxattr", descriptor.path(), Raw.bytes(attribute), value, MAX_ATTRIBUTE_BYTES);
      return Optional.of(Raw.of(value, 0, length));
    } catch (SystemCallException e) {
      if (e.errno() == Errno.ENODATA) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public void setAttribute(String attribute, String value) throws IOException {
    Libc.call(
        "setxattr", descriptor.path(), Raw.bytes(attribute), Raw.bytes(value), value.length(), 0);
  }

  /** Gives it a further name. False if it has been deleted, or can have no more. */
  public boolean link(Inode folder, String newName) throws IOException {
    return Libc.attempt(
        Set.of(Errno.ENOENT, Errno.EMLINK),
        "linkat",
        descriptor,
        "",
        folder.descriptor,
        Raw.bytes(newName),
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
      return Raw.of(target, 0, Libc.call("readlinkat", descriptor, "", target, MAX_LINK_BYTES));
    }
  }
}
