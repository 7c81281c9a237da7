package dev.cubby.worker.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Btrfs.Item;
import dev.cubby.worker.linux.OverlayAttributes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether two btrfs snapshots of one disk hold the same files, from the inodes that were
 * written between them. The transaction numbers alone cannot, because overlay writes to a disk when
 * it mounts it, and even when it looks a folder up.
 */
final class Likeness {
  private static final int TRANSACTION = 8;
  private static final int LINKS = 40;
  private static final int MODE = 52;
  private static final int TYPE_BITS = 0170000;
  private static final int WHITEOUT = 0020000;

  /** From the size to the flags; the rest of an inode is counters and times. */
  private static final int ESSENCE = 16;

  private static final int ESSENCE_BYTES = 56;
  private static final int MODIFIED = 136;
  private static final int TIME_BYTES = 12;
  private static final int DATA_LENGTH = 25;
  private static final int NAME_LENGTH = 27;
  private static final int NAME = 30;

  private final Btrfs btrfs;
  private final Btrfs.Subvolume earlier;
  private final Btrfs.Subvolume later;

  private Likeness(Btrfs btrfs, Btrfs.Subvolume earlier, Btrfs.Subvolume later) {
    this.btrfs = btrfs;
    this.earlier = earlier;
    this.later = later;
  }

  /** False also if {@code earlier} was neither taken of the disk nor restored to it. */
  static boolean holds(Btrfs btrfs, Volume disk, Volume earlier, Volume later) throws IOException {
    Btrfs.Subvolume live = Btrfs.subvolume(disk.folder());
    Btrfs.Subvolume before = Btrfs.subvolume(earlier.folder());
    Btrfs.Subvolume after = Btrfs.subvolume(later.folder());
    return (before.source().equals(live.uuid()) || live.source().equals(before.uuid()))
        && before.createdIn() < after.createdIn()
        && new Likeness(btrfs, before, after).allButAreSame(scratchFolders(later));
  }

  private static Set<Object> scratchFolders(Volume volume) throws IOException {
    Set<Object> inodes = new HashSet<>();
    for (Path folder : List.of(volume.work(), volume.work().resolve("work"))) {
      if (Files.exists(folder)) {
        inodes.add(Files.getAttribute(folder, "unix:ino"));
      }
    }
    return inodes;
  }

  private boolean allButAreSame(Set<Object> ignored) throws IOException {
    Items written = Items.ofFiles(btrfs, later.id(), earlier.createdIn() + 1);
    for (Item item = written.next(); item != null; item = written.next()) {
      if (item.key().type() == Items.INODE
          && matters(item.data())
          && !ignored.contains(item.key().object())
          && !isSame(item.key().object())) {
        return false;
      }
    }
    return true;
  }

  /** A folder's entries show what became of whiteouts, and of files that have no name left. */
  private boolean matters(ByteBuffer inode) {
    return inode.getLong(TRANSACTION) > earlier.createdIn()
        && inode.getInt(LINKS) > 0
        && (inode.getInt(MODE) & TYPE_BITS) != WHITEOUT;
  }

  /**
   * Data is never overwritten where a snapshot holds it, so the same extents are the same bytes.
   */
  private boolean isSame(long inode) throws IOException {
    Items before = Items.of(btrfs, earlier.id(), inode);
    Items after = Items.of(btrfs, later.id(), inode);
    while (true) {
      Item one = nextOfNote(before);
      Item other = nextOfNote(after);
      if (one == null || other == null) {
        return one == null && other == null;
      }
      if (!one.key().equals(other.key()) || !essence(one).equals(essence(other))) {
        return false;
      }
    }
  }

  private static @Nullable Item nextOfNote(Items items) throws IOException {
    Item item = items.next();
    while (item != null && item.key().type() == Items.ATTRIBUTE && isBookkeeping(item.data())) {
      item = items.next();
    }
    return item;
  }

  /** Attributes whose names have the same hash share an item. */
  private static boolean isBookkeeping(ByteBuffer attributes) {
    byte[] name = new byte[attributes.getShort(NAME_LENGTH)];
    attributes.get(NAME, name);
    return OverlayAttributes.isBookkeeping(new String(name, ISO_8859_1))
        && NAME + name.length + attributes.getShort(DATA_LENGTH) == attributes.limit();
  }

  private static List<ByteBuffer> essence(Item item) {
    ByteBuffer data = item.data();
    return item.key().type() == Items.INODE
        ? List.of(data.slice(ESSENCE, ESSENCE_BYTES), data.slice(MODIFIED, TIME_BYTES))
        : List.of(data);
  }
}
