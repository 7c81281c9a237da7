package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.cubby.core.tar.Raw;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Instant;

/**
 * What the kernel says of a file, with ids as the host sees them.
 *
 * @param mode the permission, setuid, setgid and sticky bits
 */
public record Status(
    Type type,
    int mode,
    int uid,
    int gid,
    long size,
    long usedBytes,
    int links,
    Instant accessed,
    Instant modified,
    Instant changed,
    Inode inode) {

  /** The kinds of file. */
  public enum Type {
    FILE(0100000),
    FOLDER(0040000),
    SYMBOLIC_LINK(0120000),
    FIFO(0010000),
    SOCKET(0140000),
    DEVICE(0020000);

    /** As {@code mknod} takes it. */
    final int bits;

    Type(int bits) {
      this.bits = bits;
    }
  }

  /** Equal for all names of one file. */
  public record Inode(long device, long number) {}

  private static final int STATX_BYTES = 256;
  private static final int STATX_BASIC_STATS = 0x7ff;

  /** Asks {@code statx} about a {@link Raw} name. */
  static Status of(Descriptor at, String name, int flags) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment statx = arena.allocate(STATX_BYTES, Long.BYTES);
      Libc.call("statx", at, Raw.bytes(name), flags, STATX_BASIC_STATS, statx);
      return of(statx);
    }
  }

  /** Reads a {@code struct statx}, whose layout is the same on every architecture. */
  private static Status of(MemorySegment statx) {
    int mode = statx.get(JAVA_CHAR, 28);
    return new Status(
        switch (mode & 0170000) {
          case 0100000 -> Type.FILE;
          case 0040000 -> Type.FOLDER;
          case 0120000 -> Type.SYMBOLIC_LINK;
          case 0010000 -> Type.FIFO;
          case 0140000 -> Type.SOCKET;
          default -> Type.DEVICE;
        },
        mode & 07777,
        statx.get(JAVA_INT, 20),
        statx.get(JAVA_INT, 24),
        statx.get(JAVA_LONG, 40),
        statx.get(JAVA_LONG, 48) * 512,
        statx.get(JAVA_INT, 16),
        time(statx, 64),
        time(statx, 112),
        time(statx, 96),
        new Inode(statx.get(JAVA_LONG, 136), statx.get(JAVA_LONG, 32)));
  }

  public boolean isFolder() {
    return type == Type.FOLDER;
  }

  /** For a file of a disk, where no other device file can be made. */
  public boolean isWhiteout() {
    return type == Type.DEVICE;
  }

  public long number() {
    return inode.number();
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
