package dev.cubby.worker.contents;

import dev.cubby.worker.disk.Items;
import dev.cubby.worker.disk.Trees;
import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Btrfs.Item;
import dev.cubby.worker.linux.FileErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Asks btrfs where two snapshots can differ, in a time that grows with the change and not with the
 * disk. Snapshots with a common ancestor share its inode numbers, and each inode records the last
 * transaction that touched it. One that neither has touched since they parted is the same in both.
 * The layout of the trees is in {@code linux/btrfs_tree.h}.
 */
final class Divergence {
  private static final int MAX_INODES = 200_000;
  private static final int MAX_ANCESTORS = 1000;
  private static final UUID NO_PARENT = new UUID(0, 0);

  private static final int INODE_TRANSACTION = 8;
  private static final int EXTREF_NAME_LENGTH = 16;
  private static final int EXTREF_NAME = 18;

  private final Btrfs btrfs;

  private Divergence(Btrfs btrfs) {
    this.btrfs = btrfs;
  }

  /**
   * The inode numbers that are the same in two upper folders on one file system, with all that is
   * below them. There are none off btrfs, between strangers, or after a vast change.
   */
  static LongPredicate untouched(Path one, Path other) throws IOException {
    try (Btrfs btrfs = Btrfs.open(one)) {
      long first = Btrfs.subvolume(one).id();
      long second = Btrfs.subvolume(other).id();
      // The directory driver's copies are in one subvolume, if the host itself has btrfs.
      return first == second ? _ -> false : new Divergence(btrfs).untouched(first, second);
    } catch (IOException e) {
      if (FileErrors.isUnsupported(e)) {
        return _ -> false;
      }
      throw e;
    }
  }

  private LongPredicate untouched(long first, long second) throws IOException {
    Map<UUID, Long> secondLine = ancestors(second);
    long parted = 0;
    for (Map.Entry<UUID, Long> ancestor : ancestors(first).entrySet()) {
      long secondLeft = secondLine.getOrDefault(ancestor.getKey(), 0L);
      parted = Math.max(parted, Math.min(ancestor.getValue(), secondLeft));
    }
    Set<Long> inFirst = parted == 0 ? null : touched(first, parted);
    Set<Long> inSecond = inFirst == null ? null : touched(second, parted);
    if (inFirst == null || inSecond == null) {
      return _ -> false;
    }
    return inode -> !inFirst.contains(inode) && !inSecond.contains(inode);
  }

  /**
   * A subvolume and its ancestors, each with the transaction in which this line left it. A deleted
   * ancestor is still named by its child, but ends the line.
   */
  private Map<UUID, Long> ancestors(long tree) throws IOException {
    Map<UUID, Long> line = new HashMap<>();
    Trees.Root root = Trees.root(btrfs, tree).orElse(null);
    if (root != null) {
      line.put(root.uuid(), Long.MAX_VALUE);
    }
    while (root != null && !root.source().equals(NO_PARENT) && line.size() < MAX_ANCESTORS) {
      line.put(root.source(), root.createdIn());
      root = Trees.root(btrfs, root.source()).orElse(null);
    }
    return line;
  }

  /** The inodes written after a transaction, and all folders above them; null if too many. */
  private @Nullable Set<Long> touched(long tree, long transaction) throws IOException {
    Set<Long> touched = new HashSet<>();
    Items items = Items.ofFiles(btrfs, tree, transaction + 1);
    for (Item item = items.next();
        item != null && touched.size() <= MAX_INODES;
        item = items.next()) {
      if (item.key().type() == Items.INODE
          && item.data().getLong(INODE_TRANSACTION) > transaction) {
        touched.add(item.key().object());
      }
    }
    Deque<Long> pending = new ArrayDeque<>(touched);
    while (!pending.isEmpty() && touched.size() <= MAX_INODES) {
      folders(tree, pending.pop()).stream().filter(touched::add).forEach(pending::push);
    }
    return pending.isEmpty() ? touched : null;
  }

  /** The folders in which an inode has a name. */
  private List<Long> folders(long tree, long inode) throws IOException {
    List<Long> folders = new ArrayList<>();
    Items items =
        Items.between(
            btrfs,
            tree,
            new Btrfs.Key(inode, Items.INODE_REF, 0),
            new Btrfs.Key(inode, Items.INODE_EXTREF, -1));
    for (Item item = items.next(); item != null; item = items.next()) {
      ByteBuffer names = item.data();
      if (item.key().type() == Items.INODE_REF) {
        folders.add(item.key().offset());
      } else {
        for (int at = 0; at < names.limit(); ) {
          folders.add(names.getLong(at));
          at += EXTREF_NAME + names.getChar(at + EXTREF_NAME_LENGTH);
        }
      }
    }
    return folders;
  }
}
