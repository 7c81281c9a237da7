package dev.cubby.worker.layer;

import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.Omissions;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the first name of each file that a layer holds more than once. A file's count of links
 * cannot say which those are, since snapshots may share it, so a walk finds out beforehand.
 */
final class HardLinks {
  private static final int ROOM_BYTES = 48 << 20;
  private static final int OVERHEAD_BYTES = 120;

  private final Fingerprints repeated;
  private final HeapShare heap;
  private final Map<Status.Inode, String> firstNames = new HashMap<>();
  private final Omissions omissions;
  private int room = ROOM_BYTES;
  private long namesNotMet;

  /** Also refuses a tree with too many entries, before any of it has been written. */
  HardLinks(
      MergedFolder before,
      MergedFolder after,
      LongPredicate untouched,
      Omissions omissions,
      HeapShare heap)
      throws IOException {
    this.heap = heap;
    this.repeated = new Fingerprints(heap);
    this.omissions = omissions;
    Allowance allowance = new Allowance(Long.MAX_VALUE, () -> {});
    allowance.chargeEntry();
    try (HeapShare forTheWalk = new HeapShare()) {
      Fingerprints seen = new Fingerprints(forTheWalk);
      new Walk(
              untouched,
              (_, _, node) -> {
                allowance.chargeEntry();
                if (node != null && node.status().links() > 1 && !node.isFolder()) {
                  boolean first = seen.add(key(node.status()));
                  if (!first) {
                    repeated.add(key(node.status()));
                  }
                  if (node.inUpper()) {
                    namesNotMet += first ? node.status().links() - 1 : -1;
                  }
                }
                return true;
              })
          .through(before, after);
    }
  }

  /** Whether a file has a name that the walk passed over, so that the layer would part the two. */
  boolean arePartial() {
    return namesNotMet > 0;
  }

  /** Null if this is the file's first name. */
  @Nullable String earlierName(String path, Status status) {
    String earlier = firstNames.get(status.inode());
    if (earlier == null && status.links() > 1 && repeated.contains(key(status))) {
      if (room > 0) {
        heap.take(OVERHEAD_BYTES + path.length());
        room -= OVERHEAD_BYTES + path.length();
        firstNames.put(status.inode(), path);
      } else {
        omissions.add(Omissions.Kind.HARD_LINK, path);
      }
    }
    return earlier;
  }

  static String key(Status status) {
    return status.inode().device() + ":" + status.inode().number();
  }
}
