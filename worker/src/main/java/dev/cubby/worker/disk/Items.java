package dev.cubby.worker.disk;

import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Btrfs.Item;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Reads a range of a btrfs tree, a batch at a time. */
public final class Items {
  public static final int INODE = 1;
  public static final int INODE_REF = 12;
  public static final int INODE_EXTREF = 13;
  static final int ATTRIBUTE = 24;
  static final int ORPHAN = 48;
  static final int EXTENT = 108;
  static final int ROOT = 132;
  static final int DEVICE_EXTENT = 204;
  static final int UUID_OF_SUBVOLUME = 251;

  /** The inode of a subvolume's own folder. Those of its files follow. */
  static final long TOP_FOLDER = 256;

  private static final long LAST_INODE = -256;

  private final Btrfs btrfs;
  private final long tree;
  private final Btrfs.Key last;
  private final long minGeneration;
  private Btrfs.Key next;
  private Iterator<Item> batch = Collections.emptyIterator();

  private Items(Btrfs btrfs, long tree, Btrfs.Key first, Btrfs.Key last, long minGeneration) {
    this.btrfs = btrfs;
    this.tree = tree;
    this.next = first;
    this.last = last;
    this.minGeneration = minGeneration;
  }

  public static Items between(Btrfs btrfs, long tree, Btrfs.Key first, Btrfs.Key last) {
    return new Items(btrfs, tree, first, last, 0);
  }

  static Items of(Btrfs btrfs, long tree, long object) {
    return new Items(btrfs, tree, Btrfs.Key.first(object), Btrfs.Key.last(object), 0);
  }

  static Items of(Btrfs btrfs, long tree, long object, int type) {
    return new Items(
        btrfs, tree, new Btrfs.Key(object, type, 0), new Btrfs.Key(object, type, -1), 0);
  }

  /** Those of a subvolume's files, in the blocks that were written in this transaction or later. */
  public static Items ofFiles(Btrfs btrfs, long subvolume, long minGeneration) {
    return new Items(
        btrfs,
        subvolume,
        Btrfs.Key.first(TOP_FOLDER + 1),
        Btrfs.Key.last(LAST_INODE),
        minGeneration);
  }

  /** Null after the last. */
  public @Nullable Item next() throws IOException {
    if (!batch.hasNext()) {
      batch = btrfs.search(tree, next, last, minGeneration).iterator();
      if (!batch.hasNext()) {
        return null;
      }
    }
    Item item = batch.next();
    next = item.key().next();
    return item;
  }
}
