package dev.cubby.worker.disk;

import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Btrfs.Item;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;

/** Answers questions from the trees of btrfs, whose layout is in {@code linux/btrfs_tree.h}. */
public final class Trees {
  /**
   * A subvolume, as of the last commit.
   *
   * @param generation the last transaction that changed it
   * @param shared whether it is a snapshot, or has ever had one
   * @param source the UUID of the subvolume of which it is a snapshot; zero if it is none
   * @param createdIn the transaction that made it
   */
  public record Root(long generation, boolean shared, UUID uuid, UUID source, long createdIn) {}

  private static final long ROOT_TREE = 1;
  private static final long DEVICE_TREE = 4;
  private static final long UUID_TREE = 9;
  private static final long ONLY_DEVICE = 1;
  private static final long ORPHANS = -5;
  private static final int ROOT_GENERATION = 160;
  private static final int ROOT_LAST_SNAPSHOT = 200;
  private static final int ROOT_UUID = 247;
  private static final int ROOT_SOURCE_UUID = 263;
  private static final int ROOT_CREATED_IN = 303;
  private static final int DEVICE_EXTENT_LENGTH = 24;
  private static final int EXTENT_KIND = 20;
  private static final int EXTENT_ADDRESS = 21;
  private static final int EXTENT_DISK_BYTES = 29;
  private static final int INLINE = 0;
  private static final int ITEM_HEADER_BYTES = 25;

  /** Smaller extents count once for each use of them, which bounds the memory of a measurement. */
  private static final long REMEMBERED_EXTENT_BYTES = 64 << 10;

  private Trees() {}

  public static Optional<Root> root(Btrfs btrfs, long subvolume) throws IOException {
    return Optional.ofNullable(Items.of(btrfs, ROOT_TREE, subvolume, Items.ROOT).next())
        .map(Item::data)
        .map(root ->
            new Root(
                root.getLong(ROOT_GENERATION),
                root.getLong(ROOT_LAST_SNAPSHOT) != 0,
                uuid(root, ROOT_UUID),
                uuid(root, ROOT_SOURCE_UUID),
                root.getLong(ROOT_CREATED_IN)));
  }

  /** Finds a subvolume by a UUID from another {@link Root}. */
  public static Optional<Root> root(Btrfs btrfs, UUID uuid) throws IOException {
    Btrfs.Key key =
        new Btrfs.Key(
            uuid.getMostSignificantBits(), Items.UUID_OF_SUBVOLUME, uuid.getLeastSignificantBits());
    Item id = Items.between(btrfs, UUID_TREE, key, key).next();
    return id == null ? Optional.empty() : root(btrfs, id.data().getLong(0));
  }

  /**
   * The space that a subvolume's files hold, without data that is still in memory. An extent counts
   * whole, as none of it is freed while any of it is in use.
   *
   * @return empty if that takes more than {@code maxItems} to find out; a file has about five
   */
  static OptionalLong usedBytes(Btrfs btrfs, long subvolume, long maxItems) throws IOException {
    Set<Long> counted = new HashSet<>();
    long bytes = 0;
    long left = maxItems;
    Items items = Items.ofFiles(btrfs, subvolume, 0);
    for (Item item = items.next(); item != null; item = items.next()) {
      if (--left < 0) {
        return OptionalLong.empty();
      }
      ByteBuffer data = item.data();
      bytes += ITEM_HEADER_BYTES + data.limit();
      if (item.key().type() == Items.EXTENT && data.get(EXTENT_KIND) != INLINE) {
        long extentBytes = data.getLong(EXTENT_DISK_BYTES);
        if (extentBytes < REMEMBERED_EXTENT_BYTES || counted.add(data.getLong(EXTENT_ADDRESS))) {
          bytes += extentBytes;
        }
      }
    }
    return OptionalLong.of(bytes);
  }

  static boolean hasDeletedSubvolumes(Btrfs btrfs) throws IOException {
    return Items.of(btrfs, ROOT_TREE, ORPHANS, Items.ORPHAN).next() != null;
  }

  /** Where on the device the last part ends that is given to data or metadata. */
  static long allocatedEnd(Btrfs btrfs) throws IOException {
    long end = 0;
    Items parts = Items.of(btrfs, DEVICE_TREE, ONLY_DEVICE, Items.DEVICE_EXTENT);
    for (Item part = parts.next(); part != null; part = parts.next()) {
      end = part.key().offset() + part.data().getLong(DEVICE_EXTENT_LENGTH);
    }
    return end;
  }

  private static UUID uuid(ByteBuffer data, int at) {
    return new UUID(data.getLong(at), data.getLong(at + Long.BYTES));
  }
}
