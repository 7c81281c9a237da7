package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalLong;

/** Reads the metadata of the btrfs that a folder is on. See linux/btrfs.h and btrfs_tree.h. */
public final class BtrfsTree implements AutoCloseable {
  /** Items are ordered by these three, each taken as unsigned. */
  public record ItemKey(long object, int type, long offset) {}

  /** Receives items. It must start no search itself. */
  public interface Listener {
    /** Returns whether to go on. The data is little-endian, and valid only during the call. */
    boolean item(ItemKey key, ByteBuffer data);
  }

  /** The greatest object or offset. */
  public static final long LAST = -1;

  private static final long INO_LOOKUP = 0xd0009412L;
  private static final long TREE_SEARCH_V2 = 0xc0709411L;
  private static final long SUBVOLUME_ROOT = 256;
  private static final int LAST_TYPE = 255;
  private static final int COUNT = 64;
  private static final int BUFFER_SIZE = 104;
  private static final int BUFFER = 112;
  private static final int ITEM_HEADER_BYTES = 32;

  /** Over twice the largest item, so a reply that is half empty is known to be the last. */
  private static final int BUFFER_BYTES = 256 << 10;

  private final Arena arena = Arena.ofConfined();
  private final MemorySegment call = arena.allocate(BUFFER + BUFFER_BYTES, Long.BYTES);
  private final OpenFolder folder;

  public BtrfsTree(OpenFolder folder) {
    this.folder = folder;
  }

  /** The tree of the subvolume that a folder is in; empty on another file system. */
  public static OptionalLong subvolumeOf(OpenFolder folder) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment lookup = arena.allocate(4096, Long.BYTES);
      lookup.set(JAVA_LONG_UNALIGNED, 8, SUBVOLUME_ROOT);
      Libc.call("ioctl", folder.descriptor(), INO_LOOKUP, lookup);
      return OptionalLong.of(lookup.get(JAVA_LONG_UNALIGNED, 0));
    } catch (SystemCallException e) {
      FileErrors.expect(e, Errno.ENOTTY, Errno.EINVAL, Errno.EOPNOTSUPP);
      return OptionalLong.empty();
    }
  }

  /**
   * Lists the items from one key to another. It passes over, unread, each part of the tree that was
   * last written before the transaction {@code since}.
   */
  public void search(long tree, ItemKey first, ItemKey last, long since, Listener listener)
      throws IOException {
    for (ItemKey from = first; ; ) {
      ByteBuffer request = call.asByteBuffer().order(ByteOrder.nativeOrder());
      request.putLong(tree).putLong(from.object()).putLong(last.object());
      request.putLong(from.offset()).putLong(last.offset()).putLong(since).putLong(LAST);
      request.putInt(from.type()).putInt(last.type()).putInt(Integer.MAX_VALUE);
      request.putLong(BUFFER_SIZE, BUFFER_BYTES);
      Libc.call("ioctl", folder.descriptor(), TREE_SEARCH_V2, call);

      int at = BUFFER;
      for (int left = call.get(JAVA_INT_UNALIGNED, COUNT); left > 0; left--) {
        ItemKey key =
            new ItemKey(request.getLong(at + 8), request.getInt(at + 24), request.getLong(at + 16));
        int length = request.getInt(at + 28);
        ByteBuffer data = request.slice(at + ITEM_HEADER_BYTES, length);
        if (!listener.item(key, data.order(ByteOrder.LITTLE_ENDIAN)) || key.equals(last)) {
          return;
        }
        at += ITEM_HEADER_BYTES + length;
        from = after(key);
      }
      if (at < BUFFER_BYTES / 2) {
        return;
      }
    }
  }

  @Override
  public void close() {
    arena.close();
  }

  private static ItemKey after(ItemKey key) {
    if (key.offset() != LAST) {
      return new ItemKey(key.object(), key.type(), key.offset() + 1);
    }
    return key.type() == LAST_TYPE
        ? new ItemKey(key.object() + 1, 0, 0)
        : new ItemKey(key.object(), key.type() + 1, 0);
  }
}
