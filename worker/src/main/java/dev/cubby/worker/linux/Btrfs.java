package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * A folder on a btrfs file system, and the ioctls of {@code linux/btrfs.h} on it. Safe for many
 * threads.
 */
public final class Btrfs implements Closeable {
  /**
   * A subvolume, as of the last commit.
   *
   * @param id also that of its tree, and of its quota group
   * @param source the UUID of the subvolume of which it is a snapshot; zero if it is none
   * @param createdIn the transaction that made it; a snapshot holds all changes up to and in that
   */
  public record Subvolume(long id, UUID uuid, UUID source, long createdIn) {}

  /** A place in a tree. The numbers are unsigned. */
  public record Key(long object, int type, long offset) {
    public static Key first(long object) {
      return new Key(object, 0, 0);
    }

    public static Key last(long object) {
      return new Key(object, 255, -1);
    }

    /** The very next place. */
    public Key next() {
      if (offset != -1) {
        return new Key(object, type, offset + 1);
      }
      return type < 255 ? new Key(object, type + 1, 0) : first(object + 1);
    }
  }

  /** An entry of a tree, with its little-endian data as {@code linux/btrfs_tree.h} lays it out. */
  public record Item(Key key, ByteBuffer data) {}

  private static final long SYNC = 0x9408;
  private static final long RESIZE = 0x50009403;
  private static final long SUBVOL_CREATE = 0x5000940e;
  private static final long SNAP_DESTROY = 0x5000940f;
  private static final long SNAP_CREATE_V2 = 0x50009417;
  private static final long TREE_SEARCH_V2 = 0xc0709411L;
  private static final long WAIT_SYNC = 0x40089416;
  private static final long START_SYNC = 0x80089418L;
  private static final long DEV_INFO = 0xd000941eL;
  private static final long FS_INFO = 0x8400941fL;
  private static final long QUOTA_CTL = 0xc0109428L;
  private static final long QGROUP_CREATE = 0x4010942a;
  private static final long QGROUP_LIMIT = 0x8030942bL;
  private static final long GET_SUBVOL_INFO = 0x81f8943cL;

  private static final long FSOPEN = 430;
  private static final int ARGUMENT_BYTES = 4096;
  private static final long SUBVOL_RDONLY = 2;
  private static final long ENABLE_SIMPLE_QUOTA = 4;
  private static final long LIMIT_MAX_EXCL = 2;
  private static final long FS_INFO_GENERATION = 2;
  private static final long ONLY_DEVICE = 1;
  private static final int SEARCH_ARGUMENT_BYTES = 112;
  private static final int SEARCH_HEADER_BYTES = 32;
  private static final int SEARCH_RESULT_BYTES = 96 << 10;

  private final Descriptor folder;

  private Btrfs(Descriptor folder) {
    this.folder = folder;
  }

  public static Btrfs open(Path folder) throws IOException {
    return new Btrfs(Descriptor.open(folder));
  }

  /** Whether the kernel has btrfs, or can load it. Only root can tell. */
  public static boolean isAvailable() {
    try {
      new Descriptor(Libc.call("syscall", FSOPEN, "btrfs", 1)).close();
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  public static boolean hasSimpleQuotas() {
    return Files.exists(Path.of("/sys/fs/btrfs/features/simple_quota"));
  }

  /** The subvolume in which a folder lies. */
  public static Subvolume subvolume(Path folder) throws IOException {
    try (Btrfs opened = open(folder);
        Arena arena = Arena.ofConfined()) {
      MemorySegment info = opened.ioctl(GET_SUBVOL_INFO, arguments(arena));
      return new Subvolume(
          info.get(JAVA_LONG, 0), uuid(info, 296), uuid(info, 312), info.get(JAVA_LONG, 352));
    }
  }

  public static void createSubvolume(Path path) throws IOException {
    inParent(SUBVOL_CREATE, path);
  }

  /** Returns once the snapshot is committed; false if the target exists. */
  public static boolean snapshot(Path source, Path target, boolean readOnly) throws IOException {
    try (Descriptor from = Descriptor.open(source);
        Descriptor parent = Descriptor.open(target.resolveSibling("."));
        Arena arena = Arena.ofConfined()) {
      MemorySegment arguments = arguments(arena);
      arguments.set(JAVA_LONG, 0, from.number());
      arguments.set(JAVA_LONG, 16, readOnly ? SUBVOL_RDONLY : 0);
      arguments.setString(56, String.valueOf(target.getFileName()));
      return Libc.attempt(
          Set.of(SystemCallException.EEXIST), "ioctl", parent, SNAP_CREATE_V2, arguments);
    }
  }

  /** Takes a subvolume out of sight; the kernel frees it later. Does nothing if it is missing. */
  public static void deleteSubvolume(Path path) throws IOException {
    try {
      inParent(SNAP_DESTROY, path);
    } catch (SystemCallException e) {
      if (Files.exists(path)) {
        throw e;
      }
    }
  }

  /**
   * The next items of a tree, in order; none if there are no more. Go on from after the last one.
   *
   * @param tree a subvolume's id, or that of one of the file system's own trees
   * @param minGeneration leaves out the blocks that no transaction from this one on has written
   */
  public List<Item> search(long tree, Key from, Key to, long minGeneration) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment search = arena.allocate(SEARCH_ARGUMENT_BYTES + SEARCH_RESULT_BYTES, 8);
      long[] bounds = {tree, from.object, to.object, from.offset, to.offset, minGeneration, -1};
      MemorySegment.copy(bounds, 0, search, JAVA_LONG, 0, bounds.length);
      search.set(JAVA_INT, 56, from.type);
      search.set(JAVA_INT, 60, to.type);
      search.set(JAVA_INT, 64, Integer.MAX_VALUE);
      search.set(JAVA_LONG, 104, SEARCH_RESULT_BYTES);
      int count = ioctl(TREE_SEARCH_V2, search).get(JAVA_INT, 64);
      return items(search.asSlice(SEARCH_ARGUMENT_BYTES).asByteBuffer(), count);
    }
  }

  /** Commits what the trees hold. Data that has not been written out stays in memory. */
  public void commit() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      ioctl(WAIT_SYNC, ioctl(START_SYNC, arena.allocate(JAVA_LONG)));
    }
  }

  /** Writes out everything, and has the kernel begin to free what was deleted. */
  public void sync() throws IOException {
    Libc.call("ioctl", folder, SYNC, Libc.NULL);
  }

  /** The folder in /sys that describes this file system. */
  public Path sysfs() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      return Path.of("/sys/fs/btrfs", uuid(ioctl(FS_INFO, arguments(arena)), 16).toString());
    }
  }

  /** The number of the latest transaction, committed or not. */
  public long generation() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment info = arguments(arena);
      info.set(JAVA_LONG, 48, FS_INFO_GENERATION);
      return ioctl(FS_INFO, info).get(JAVA_LONG, 56);
    }
  }

  /** The size of a file system on one device, and how much is given to data or metadata. */
  public record Device(long sizeBytes, long allocatedBytes) {}

  public Device device() throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment info = arguments(arena);
      info.set(JAVA_LONG, 0, ONLY_DEVICE);
      ioctl(DEV_INFO, info);
      return new Device(info.get(JAVA_LONG, 32), info.get(JAVA_LONG, 24));
    }
  }

  public void resize(long bytes) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment arguments = arguments(arena);
      arguments.setString(8, Long.toString(bytes));
      ioctl(RESIZE, arguments);
    }
  }

  /** Does nothing if they are on. */
  public void enableSimpleQuotas() throws IOException {
    Libc.call("ioctl", folder, QUOTA_CTL, new long[] {ENABLE_SIMPLE_QUOTA, 0});
  }

  /** Limits what may be charged to a subvolume; -1 for no limit. */
  public void limit(long subvolume, long bytes) throws IOException {
    Libc.call(
        "ioctl", folder, QGROUP_LIMIT, new long[] {subvolume, LIMIT_MAX_EXCL, 0, bytes, 0, 0});
  }

  /** Does nothing if the group is gone, or still in use. */
  public void deleteQuotaGroup(long subvolume) throws IOException {
    Set<Integer> harmless = Set.of(Errno.ENOENT, Errno.EBUSY);
    Libc.attempt(harmless, "ioctl", folder, QGROUP_CREATE, new long[] {0, subvolume});
  }

  /** A path to this folder for any process of root's, in any mount namespace. */
  public Path path() {
    return folder.pathForOthers();
  }

  @Override
  public void close() throws IOException {
    folder.close();
  }

  private MemorySegment ioctl(long request, MemorySegment arguments) throws IOException {
    Libc.call("ioctl", folder, request, arguments);
    return arguments;
  }

  private static void inParent(long request, Path path) throws IOException {
    try (Btrfs parent = open(path.resolveSibling("."));
        Arena arena = Arena.ofConfined()) {
      MemorySegment arguments = arguments(arena);
      arguments.setString(8, String.valueOf(path.getFileName()));
      parent.ioctl(request, arguments);
    }
  }

  private static List<Item> items(ByteBuffer results, int count) {
    results.order(ByteOrder.nativeOrder());
    List<Item> items = new ArrayList<>(count);
    for (int at = 0; items.size() < count; ) {
      Key key = new Key(results.getLong(at + 8), results.getInt(at + 24), results.getLong(at + 16));
      byte[] data = new byte[results.getInt(at + 28)];
      results.get(at + SEARCH_HEADER_BYTES, data);
      items.add(new Item(key, ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN)));
      at += SEARCH_HEADER_BYTES + data.length;
    }
    return items;
  }

  private static MemorySegment arguments(Arena arena) {
    return arena.allocate(ARGUMENT_BYTES, Long.BYTES);
  }

  private static UUID uuid(MemorySegment memory, int offset) {
    ByteBuffer bigEndian = memory.asByteBuffer();
    return new UUID(bigEndian.getLong(offset), bigEndian.getLong(offset + Long.BYTES));
  }
}
