package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A file as a block device. The kernel detaches it when the last user lets go, however that ends.
 * Until then the device holds the file's lock, so no file is ever attached twice.
 */
public final class LoopDevice implements Closeable {
  public static final Path CONTROL = Path.of("/dev/loop-control");

  private static final long GET_STATUS64 = 0x4c05;
  private static final long SET_CAPACITY = 0x4c07;
  private static final long CONFIGURE = 0x4c0a;
  private static final long CTL_GET_FREE = 0x4c82;
  private static final int AUTOCLEAR = 4;
  private static final int DIRECT_IO = 16;
  private static final int CONFIG_BYTES = 304;
  private static final int BLOCK_BYTES = 4096;
  private static final int O_RDWR = 2;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Path path;
  private final Descriptor device;

  private LoopDevice(Path path) throws IOException {
    this.path = path;
    this.device = openForWriting(path);
  }

  /** The device that a file is attached to, after attaching it if need be. */
  public static LoopDevice of(Path file) throws IOException {
    AtomicReference<@Nullable LoopDevice> found = new AtomicReference<>();
    // Another process can take a free device first, and a dead worker's can be on its way out.
    Patience.retry(
        PATIENCE,
        () -> {
          try (Descriptor backing = openForWriting(file)) {
            found.set(backing.tryLock() ? attach(backing) : find(file));
            return found.get() != null;
          }
        });
    LoopDevice device = found.get();
    if (device == null) {
      throw new IOException("Something other than a loop device has locked " + file);
    }
    return device;
  }

  /** Waits until no device has the file; false if one still does in the end. */
  public static boolean awaitDetached(Path file) throws IOException {
    try (Descriptor backing = Descriptor.open(file)) {
      return Patience.retry(PATIENCE, backing::tryLock);
    }
  }

  public Path path() {
    return path;
  }

  /** Takes on the present size of its file. */
  public void refreshSize() throws IOException {
    Libc.call("ioctl", device, SET_CAPACITY, 0);
  }

  @Override
  public void close() throws IOException {
    device.close();
  }

  private static @Nullable LoopDevice attach(Descriptor backing) throws IOException {
    LoopDevice loop;
    try (Descriptor control = openForWriting(CONTROL)) {
      loop = open("loop" + Libc.call("ioctl", control, CTL_GET_FREE, 0));
    }
    return keepIf(loop, free -> free.configure(backing));
  }

  private static @Nullable LoopDevice find(Path file) throws IOException {
    for (String name : Folders.names(Path.of("/sys/block"))) {
      if (name.startsWith("loop") && mayHave(name, file)) {
        LoopDevice loop = keepIf(open(name), candidate -> candidate.has(file));
        if (loop != null) {
          return loop;
        }
      }
    }
    return null;
  }

  /** Only the last part is compared: the rest depends on the mounts of whoever attached it. */
  private static boolean mayHave(String name, Path file) {
    try {
      byte[] backing = Files.readAllBytes(Path.of("/sys/block", name, "loop/backing_file"));
      return new String(backing, StandardCharsets.UTF_8).strip().endsWith("/" + file.getFileName());
    } catch (IOException detached) {
      return false;
    }
  }

  private boolean configure(Descriptor backing) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment config = arena.allocate(CONFIG_BYTES, Long.BYTES);
      config.set(JAVA_INT, 0, backing.number());
      config.set(JAVA_INT, 4, BLOCK_BYTES);
      // Without direct I/O, all that the pool holds would be cached twice.
      config.set(JAVA_INT, 60, AUTOCLEAR | DIRECT_IO);
      return Libc.attempt(Set.of(Errno.EBUSY), "ioctl", device, CONFIGURE, config);
    }
  }

  private boolean has(Path file) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment status = arena.allocate(CONFIG_BYTES, Long.BYTES);
      return Libc.attempt(Set.of(Errno.ENXIO), "ioctl", device, GET_STATUS64, status)
          && Files.getAttribute(file, "unix:dev").equals(status.get(JAVA_LONG, 0))
          && Files.getAttribute(file, "unix:ino").equals(status.get(JAVA_LONG, 8));
    }
  }

  private interface Trial {
    boolean passes(LoopDevice loop) throws IOException;
  }

  private static @Nullable LoopDevice keepIf(@Nullable LoopDevice loop, Trial trial)
      throws IOException {
    boolean keep = false;
    try {
      keep = loop != null && trial.passes(loop);
      return keep ? loop : null;
    } finally {
      if (loop != null && !keep) {
        loop.close();
      }
    }
  }

  /** Null while the device is being detached. */
  private static @Nullable LoopDevice open(String name) throws IOException {
    try {
      return new LoopDevice(Path.of("/dev", name));
    } catch (SystemCallException e) {
      if (e.errno() == Errno.ENXIO) {
        return null;
      }
      throw e;
    }
  }

  private static Descriptor openForWriting(Path path) throws IOException {
    return new Descriptor(Libc.call("open", path, O_RDWR | Inode.O_CLOEXEC));
  }
}
