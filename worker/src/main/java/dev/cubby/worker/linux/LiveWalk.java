package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.cubby.core.tar.Raw;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks a tree that a sandbox may be changing. It follows no link and never leaves the tree. Only
 * the present folder is open, and only a few of its names are held, however large the tree is. What
 * is moved during the walk may be seen twice, or not at all.
 */
public final class LiveWalk implements Closeable {
  /** Sees each folder before its content. It must not keep the inodes. */
  public interface Visitor {
    /** Returns whether to go on. */
    boolean visit(Inode inode) throws IOException;

    /** All in the latest unfinished folder has been visited. */
    default void leave(Status folder) throws IOException {}
  }

  private static final int MAX_DEPTH = 50_000;
  private static final int BATCH_BYTES = 4096;
  private static final int NEXT_OFFSET = 8;
  private static final int RECORD_LENGTH = 16;
  private static final int NAME = 19;

  /** A folder on the way down, and where the listing of its parent goes on after it. */
  private record Level(String name, Status status, long nextInParent) {}

  private final Inode root;
  private final List<Level> levels = new ArrayList<>();
  private final Arena arena = Arena.ofConfined();
  private final MemorySegment batch = arena.allocate(BATCH_BYTES, Long.BYTES);
  private MemorySegment unread = MemorySegment.NULL;
  private long next;

  /** Both are null while the present folder is one that has been moved away. */
  private @Nullable Inode folder;

  private @Nullable Descriptor listing;

  private LiveWalk(Inode root) {
    this.root = root;
  }

  /**
   * Visits the root and all below it. False if the visitor stopped it.
   *
   * @throws CubbyException {@code TOO_LARGE} for a tree that is too deep
   */
  public static boolean run(Path root, Visitor visitor) throws IOException {
    try (Inode top = Inode.open(root);
        LiveWalk walk = new LiveWalk(top)) {
      return visitor.visit(top) && walk.below(visitor);
    }
  }

  @Override
  public void close() throws IOException {
    try (arena) {
      moveTo(null, 0);
    }
  }

  private boolean below(Visitor visitor) throws IOException {
    descend(root);
    while (!levels.isEmpty()) {
      String name = nextName();
      if (name == null || folder == null) {
        visitor.leave(ascend().status());
      } else if (!name.equals(".") && !name.equals("..")) {
        try (Inode child = folder.child(name).orElse(null)) {
          if (child != null && !visitor.visit(child)) {
            return false;
          }
          if (child != null && child.status().isFolder()) {
            descend(child);
          }
        }
      }
    }
    return true;
  }

  private void descend(Inode child) throws IOException {
    if (levels.size() > MAX_DEPTH) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The disk has folders nested more than %d deep, which cannot be copied."
              .formatted(MAX_DEPTH),
          "Delete them, then retry.");
    }
    levels.add(new Level(child.name(), child.status(), next));
    moveTo(child.child(".").orElse(null), 0);
  }

  private Level ascend() throws IOException {
    Level left = levels.removeLast();
    if (!levels.isEmpty()) {
      Inode parent = folder == null ? null : expect(folder.child(".."), levels.getLast());
      moveTo(parent == null ? findFromRoot() : parent, left.nextInParent());
    }
    return left;
  }

  private @Nullable Inode findFromRoot() throws IOException {
    Inode reached = root.child(".").orElse(null);
    for (int depth = 1; reached != null && depth < levels.size(); depth++) {
      try (Inode above = reached) {
        reached = expect(above.child(levels.get(depth).name()), levels.get(depth));
      }
    }
    return reached;
  }

  private static @Nullable Inode expect(Optional<Inode> found, Level level) throws IOException {
    Inode inode = found.orElse(null);
    if (inode == null
        || (inode.status().number() == level.status().number() && inode.status().isFolder())) {
      return inode;
    }
    inode.close();
    return null;
  }

  private void moveTo(@Nullable Inode other, long offset) throws IOException {
    try (Closeable _ = folder;
        Closeable _ = listing) {
      folder = other;
      listing = null;
      unread = MemorySegment.NULL;
    }
    if (other != null) {
      listing = other.read();
      Libc.callForLong("lseek", listing, offset, 0);
    }
  }

  private @Nullable String nextName() throws IOException {
    if (unread.byteSize() == 0 && listing != null) {
      try {
        unread = batch.asSlice(0, Libc.call("getdents64", listing, batch, BATCH_BYTES));
      } catch (SystemCallException e) {
        if (e.errno() != Errno.ENOENT) {
          throw e;
        }
      }
    }
    if (unread.byteSize() == 0) {
      return null;
    }
    MemorySegment name = unread.asSlice(NAME);
    int length = 0;
    while (name.get(JAVA_BYTE, length) != 0) {
      length++;
    }
    next = unread.get(JAVA_LONG, NEXT_OFFSET);
    unread = unread.asSlice(unread.get(JAVA_SHORT, RECORD_LENGTH));
    return Raw.of(name, 0, length);
  }
}
