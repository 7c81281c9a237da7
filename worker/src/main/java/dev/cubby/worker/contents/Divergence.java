package dev.cubby.worker.contents;

import static dev.cubby.worker.linux.BtrfsTree.LAST;

import dev.cubby.worker.linux.BtrfsTree;
import dev.cubby.worker.linux.BtrfsTree.ItemKey;
import dev.cubby.worker.linux.OpenFolder;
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
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Asks btrfs where two snapshots can differ, in a time that grows with the change and not with the
 * disk. Snapshots with a common ancestor share its inode numbers, and each inode records the last
 * transaction that touched it. One that neither has touched since they parted is the same in both.
 */
final class Divergence {
  private record Subvolume(UUID id, UUID parent, long madeIn) {}

  private static final int MAX_INODES = 200_000;
  private static final int MAX_ANCESTORS = 1000;

  private static final long ROOT_TREE = 1;
  private static final long UUID_TREE = 9;
  private static final long FIRST_INODE = 256;
  private static final long LAST_INODE = -256;
  private static final int INODE_ITEM = 1;
  private static final int INODE_REF = 12;
  private static final int INODE_EXTREF = 13;
  private static final int ROOT_ITEM = 132;
  private static final int UUID_SUBVOLUME = 251;

  // Offsets in btrfs_inode_item, btrfs_inode_extref and btrfs_root_item.
  private static final int INODE_TRANSACTION = 8;
  private static final int EXTREF_NAME_LENGTH = 16;
  private static final int EXTREF_NAME = 18;
  private static final int ROOT_UUID = 247;
  private static final int ROOT_PARENT_UUID = 263;
  private static final int ROOT_MADE_IN = 303;

  private final BtrfsTree btrfs;

  private Divergence(BtrfsTree btrfs) {
    this.btrfs = btrfs;
  }

  /**
   * The inode numbers that are the same in two upper folders on one file system, with all that is
   * below them. There are none off btrfs, between strangers, or after a vast change.
   */
  static LongPredicate untouched(Path one, Path other) throws IOException {
    try (OpenFolder first = OpenFolder.open(one);
        OpenFolder second = OpenFolder.open(other)) {
      OptionalLong firstTree = BtrfsTree.subvolumeOf(first);
      OptionalLong secondTree = BtrfsTree.subvolumeOf(second);
      if (firstTree.isEmpty() || secondTree.isEmpty() || firstTree.equals(secondTree)) {
        return _ -> false;
      }
      try (BtrfsTree btrfs = new BtrfsTree(first)) {
        return new Divergence(btrfs).untouched(firstTree.getAsLong(), secondTree.getAsLong());
      }
    }
  }

  private LongPredicate untouched(long first, long second) throws IOException {
    Map<UUID, Long> secondLine = ancestors(second);
    long parted =
        ancestors(first).entrySet().stream()
            .filter(ancestor -> secondLine.containsKey(ancestor.getKey()))
            .mapToLong(
                shared -> Math.min(shared.getValue(), secondLine.getOrDefault(shared.getKey(), 0L)))
            .max()
            .orElse(0);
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
    Subvolume subvolume = subvolume(tree);
    if (subvolume != null) {
      line.put(subvolume.id(), Long.MAX_VALUE);
    }
    while (subvolume != null
        && !subvolume.parent().equals(new UUID(0, 0))
        && line.size() < MAX_ANCESTORS) {
      UUID parent = subvolume.parent();
      line.put(parent, subvolume.madeIn());
      ItemKey key =
          new ItemKey(
              parent.getMostSignificantBits(), UUID_SUBVOLUME, parent.getLeastSignificantBits());
      Long parentTree = find(UUID_TREE, key, key, data -> data.getLong(0));
      subvolume = parentTree == null ? null : subvolume(parentTree);
    }
    return line;
  }

  private @Nullable Subvolume subvolume(long tree) throws IOException {
    return find(
        ROOT_TREE,
        new ItemKey(tree, ROOT_ITEM, 0),
        new ItemKey(tree, ROOT_ITEM, LAST),
        data ->
            new Subvolume(
                uuid(data, ROOT_UUID), uuid(data, ROOT_PARENT_UUID), data.getLong(ROOT_MADE_IN)));
  }

  /** The inodes written after a transaction, and all folders above them; null if too many. */
  private @Nullable Set<Long> touched(long tree, long transaction) throws IOException {
    Set<Long> touched = new HashSet<>();
    btrfs.search(
        tree,
        new ItemKey(FIRST_INODE, 0, 0),
        new ItemKey(LAST_INODE, 0, 0),
        transaction + 1,
        (key, data) -> {
          if (key.type() == INODE_ITEM && data.getLong(INODE_TRANSACTION) > transaction) {
            touched.add(key.object());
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
    btrfs.search(
        tree,
        new ItemKey(inode, INODE_REF, 0),
        new ItemKey(inode, INODE_EXTREF, LAST),
        0,
        (key, data) -> {
          if (key.type() == INODE_REF) {
            return folders.add(key.offset());
          }
          for (int at = 0; at < data.limit(); ) {
            folders.add(data.getLong(at));
            at += EXTREF_NAME + data.getChar(at + EXTREF_NAME_LENGTH);
          }
          return true;
        });
    return folders;
  }

  private <T> @Nullable T find(long tree, ItemKey first, ItemKey last, Function<ByteBuffer, T> read)
      throws IOException {
    List<T> found = new ArrayList<>();
    btrfs.search(
        tree,
        first,
        last,
        0,
        (_, data) -> {
          found.add(read.apply(data));
          return false;
        });
    return found.isEmpty() ? null : found.getFirst();
  }

  private static UUID uuid(ByteBuffer data, int at) {
    return new UUID(data.getLong(at), data.getLong(at + Long.BYTES));
  }
}
