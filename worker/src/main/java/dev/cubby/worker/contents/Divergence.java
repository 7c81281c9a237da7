package dev.cubby.worker.contents;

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
import java.util.function.Predicate;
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

  private static final long ROOT_TREE = 1;
  private static final long UUID_TREE = 9;
  private static final long FIRST_INODE = 256;
  private static final long LAST_INODE = -256;
  private static final long LAST_OFFSET = -1;
  private static final int INODE_ITEM = 1;
  private static final int INODE_REF = 12;
  private static final int INODE_EXTREF = 13;
  private static final int ROOT_ITEM = 132;
  private static final int UUID_SUBVOLUME = 251;

  private static final int INODE_TRANSACTION = 8;
  private static final int EXTREF_NAME_LENGTH = 16;
  private static final int EXTREF_NAME = 18;
  private static final int ROOT_UUID = 247;
  private static final int ROOT_PARENT_UUID = 263;
  private static final int ROOT_CREATED_IN = 303;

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
    ByteBuffer root = root(tree);
    if (root != null) {
      line.put(uuid(root, ROOT_UUID), Long.MAX_VALUE);
    }
    while (root != null && line.size() < MAX_ANCESTORS) {
      UUID parent = uuid(root, ROOT_PARENT_UUID);
      if (parent.equals(NO_PARENT)) {
        break;
      }
      line.put(parent, root.getLong(ROOT_CREATED_IN));
      Btrfs.Key key =
          new Btrfs.Key(
              parent.getMostSignificantBits(), UUID_SUBVOLUME, parent.getLeastSignificantBits());
      ByteBuffer parentTree = first(UUID_TREE, key, key);
      root = parentTree == null ? null : root(parentTree.getLong(0));
    }
    return line;
  }

  /** The inodes written after a transaction, and all folders above them; null if too many. */
  private @Nullable Set<Long> touched(long tree, long transaction) throws IOException {
    Set<Long> touched = new HashSet<>();
    scan(
        tree,
        Btrfs.Key.first(FIRST_INODE),
        Btrfs.Key.last(LAST_INODE),
        transaction + 1,
        item -> {
          if (item.key().type() == INODE_ITEM
              && item.data().getLong(INODE_TRANSACTION) > transaction) {
            touched.add(item.key().object());
          }
          return touched.size() <= MAX_INODES;
        });
    Deque<Long> pending = new ArrayDeque<>(touched);
    while (!pending.isEmpty() && touched.size() <= MAX_INODES) {
      folders(tree, pending.pop()).stream().filter(touched::add).forEach(pending::push);
    }
    return pending.isEmpty() ? touched : null;
  }

  /** The folders in which an inode has a name. */
  private List<Long> folders(long tree, long inode) throws IOException {
    List<Long> folders = new ArrayList<>();
    scan(
        tree,
        new Btrfs.Key(inode, INODE_REF, 0),
        new Btrfs.Key(inode, INODE_EXTREF, LAST_OFFSET),
        0,
        item -> {
          ByteBuffer names = item.data();
          if (item.key().type() == INODE_REF) {
            folders.add(item.key().offset());
          } else {
            for (int at = 0; at < names.limit(); ) {
              folders.add(names.getLong(at));
              at += EXTREF_NAME + names.getChar(at + EXTREF_NAME_LENGTH);
            }
          }
          return true;
        });
    return folders;
  }

  private void scan(long tree, Btrfs.Key from, Btrfs.Key to, long since, Predicate<Item> goOn)
      throws IOException {
    List<Item> items = btrfs.search(tree, from, to, since);
    while (!items.isEmpty() && items.stream().allMatch(goOn)) {
      items = btrfs.search(tree, items.getLast().key().next(), to, since);
    }
  }

  private @Nullable ByteBuffer root(long tree) throws IOException {
    return first(
        ROOT_TREE, new Btrfs.Key(tree, ROOT_ITEM, 0), new Btrfs.Key(tree, ROOT_ITEM, LAST_OFFSET));
  }

  private @Nullable ByteBuffer first(long tree, Btrfs.Key from, Btrfs.Key to) throws IOException {
    List<Item> items = btrfs.search(tree, from, to, 0);
    return items.isEmpty() ? null : items.getFirst().data();
  }

  private static UUID uuid(ByteBuffer data, int at) {
    return new UUID(data.getLong(at), data.getLong(at + Long.BYTES));
  }
}
