package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** An open file descriptor that programs do not inherit. Closing it twice is harmless. */
public final class Descriptor implements Closeable {
  private static final int O_RDONLY = 0;
  private static final int O_RDWR = 2;
  private static final int O_CREAT = 0x40;
  private static final int CLOEXEC = 0x80000;
  private static final int MFD_CLOEXEC = 1;
  private static final int LOCK_EX = 2;
  private static final int LOCK_NB = 4;
  private static final short AF_UNIX = 1;
  private static final int SOCK_STREAM = 1;
  private static final int SOCKADDR_UN_BYTES = 110;
  private static final int BACKLOG = 4096;
  private static final int HEAD_BYTES = 4096;
  private static final long FS_IOC_GETFLAGS = 0x80086601L;
  private static final long FS_IOC_SETFLAGS = 0x40086602;
  private static final int FS_NOCOW_FL = 0x800000;

  private final int number;
  private final AtomicBoolean closed = new AtomicBoolean();

  Descriptor(int number) {
    this.number = number;
  }

  /** Opens a file, folder or namespace for reading. */
  public static Descriptor open(Path path) throws IOException {
    return new Descriptor(Libc.call("open", path, O_RDONLY | CLOEXEC));
  }

  /** Opens a file for reading and writing; a missing one is made, for its owner alone. */
  public static Descriptor openOrCreate(Path path) throws IOException {
    return new Descriptor(Libc.call("open", path, O_RDWR | O_CREAT | CLOEXEC, 0600));
  }

  /** A Unix socket that listens at a new path. */
  public static Descriptor listen(Path path) throws IOException {
    if (path.toString().getBytes(UTF_8).length >= SOCKADDR_UN_BYTES - Short.BYTES) {
      throw new IOException("Too long for a socket's path: " + path);
    }
    Descriptor socket = new Descriptor(Libc.call("socket", AF_UNIX, SOCK_STREAM | CLOEXEC, 0));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment address = arena.allocate(SOCKADDR_UN_BYTES, Short.BYTES);
      address.set(JAVA_SHORT, 0, AF_UNIX);
      address.setString(Short.BYTES, path.toString());
      Libc.call("bind", socket, address, SOCKADDR_UN_BYTES);
      Libc.call("listen", socket, BACKLOG);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  static Descriptor nullDevice() throws IOException {
    return openOrCreate(Path.of("/dev/null"));
  }

  public static Descriptor memoryFile() throws IOException {
    return new Descriptor(Libc.call("memfd_create", "cubby", MFD_CLOEXEC));
  }

  /** Makes an ioctl that answers with a descriptor. */
  Descriptor ask(int request) throws IOException {
    return new Descriptor(Libc.call("ioctl", this, request));
  }

  /** Takes the exclusive lock on this file until it is closed; false if another holds it. */
  public boolean tryLock() throws IOException {
    try {
      Libc.call("flock", this, LOCK_EX | LOCK_NB);
      return true;
    } catch (SystemCallException e) {
      if (e.errno() == SystemCallException.EAGAIN) {
        return false;
      }
      throw e;
    }
  }

  /** Gives a file this size, with all of its blocks set aside. A failure leaves it as it was. */
  public void allocate(long bytes) throws IOException {
    long before = Files.size(path());
    try {
      if (bytes > before) {
        Libc.call("fallocate", this, 0, before, bytes - before);
      } else {
        Libc.call("ftruncate", this, bytes);
      }
    } catch (IOException e) {
      Libc.call("ftruncate", this, before);
      throw e;
    }
  }

  /** Sets blocks aside for a file's holes, and changes none of its content. */
  public void fillHoles() throws IOException {
    Libc.call("fallocate", this, 0, 0L, Files.size(path()));
  }

  /**
   * Has an empty file overwritten in place, where its file system would otherwise copy on write.
   */
  public void preferInPlace() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Set<Integer> unknown = Set.of(Errno.EOPNOTSUPP, Errno.ENOTTY, Errno.EINVAL);
      MemorySegment flags = arena.allocate(Long.BYTES, Long.BYTES);
      if (Libc.attempt(unknown, "ioctl", this, FS_IOC_GETFLAGS, flags)) {
        flags.set(JAVA_INT, 0, flags.get(JAVA_INT, 0) | FS_NOCOW_FL);
        Libc.attempt(unknown, "ioctl", this, FS_IOC_SETFLAGS, flags);
      }
    }
  }

  /** The first 4 KiB of a file, as text. */
  public String head() throws IOException {
    try (InputStream in = Files.newInputStream(path())) {
      return new String(in.readNBytes(HEAD_BYTES), UTF_8).strip();
    }
  }

  /** A path to the same thing, which is short and has no character that needs escaping. */
  public Path path() {
    return Path.of("/proc/self/fd/" + number);
  }

  /** As {@link #path}, for another process of root's to open. */
  public Path pathForOthers() {
    return Path.of("/proc/%d/fd/%d".formatted(ProcessHandle.current().pid(), number));
  }

  int number() {
    return number;
  }

  @Override
  public void close() throws IOException {
    if (closed.compareAndSet(false, true)) {
      Libc.call("close", number);
    }
  }

  @Override
  public String toString() {
    return "fd " + number;
  }
}
