package dev.cubby.worker.layer;

import dev.cubby.worker.linux.OpenFolder;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The next names of several folders, in order: as many as fit in a given room. A folder too large
 * to sort in memory is thus read once for each batch.
 */
final class Batch {
  /** A name's inode numbers in the two upper layers; zero where it is missing. */
  static final class Inodes {
    private long before;
    private long after;

    boolean areOne(LongPredicate untouched) {
      return before == after && after != 0 && untouched.test(after);
    }
  }

  private static final int OVERHEAD_BYTES = 112;

  private final NavigableMap<String, Inodes> names = new TreeMap<>();
  private final String previous;
  private final int room;
  private int bytes;

  /** The least name that did not fit. */
  private @Nullable String next;

  /** Takes only names that sort after {@code previous}. */
  Batch(String previous, int room) {
    this.previous = previous;
    this.room = room;
  }

  void addUppers(@Nullable OpenFolder before, @Nullable OpenFolder after) throws IOException {
    if (before != null) {
      before.list((name, inode) -> add(name, inode, 0));
    }
    if (after != null) {
      after.list((name, inode) -> add(name, 0, inode));
    }
  }

  void addLower(OpenFolder folder) throws IOException {
    folder.list((name, _) -> add(name, 0, 0));
  }

  Iterable<Map.Entry<String, Inodes>> entries() {
    return names.entrySet();
  }

  int bytes() {
    return bytes;
  }

  boolean isPartial() {
    return next != null;
  }

  private void add(String name, long before, long after) {
    if (name.compareTo(previous) <= 0 || (next != null && name.compareTo(next) >= 0)) {
      return;
    }
    int count = names.size();
    Inodes inodes = names.computeIfAbsent(name, _ -> new Inodes());
    inodes.before |= before;
    inodes.after |= after;
    if (names.size() > count) {
      bytes += OVERHEAD_BYTES + name.length();
    }
    while (bytes > room) {
      next = names.lastKey();
      names.remove(next);
      bytes -= OVERHEAD_BYTES + next.length();
    }
  }
}
