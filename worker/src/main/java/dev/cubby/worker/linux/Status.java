package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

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
    Instant modified,
    Inode inode) {

  /** The kinds of file. */
  public enum Type {
    FILE,
    FOLDER,
    SYMBOLIC_LINK,
    FIFO,
    SOCKET,
    DEVICE
  }

  /** Equal for all names of one file. */
  public record Inode(long device, long number) {}

  static final int STATX_BYTES = 256;

  /** Reads a {@code struct statx}, whose layout is the same on every architecture. */
  static Status of(MemorySegment statx) {
    int mode = statx.get(JAVA_CHAR, 28);
    long seconds =
        Math.clamp(
            statx.get(JAVA_LONG, 112), Instant.MIN.getEpochSecond(), Instant.MAX.getEpochSecond());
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
        Instant.ofEpochSecond(seconds, statx.get(JAVA_INT, 120)),
        new Inode(statx.get(JAVA_LONG, 136), statx.get(JAVA_LONG, 32)));
  }

  public boolean isFolder() {
    return type == Type.FOLDER;
  }
}
