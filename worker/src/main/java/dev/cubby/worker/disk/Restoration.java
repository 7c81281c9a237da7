package dev.cubby.worker.disk;

import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.LiveWalk;
import dev.cubby.worker.linux.Replica;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Copies a snapshot into a disk, which shares no inode with it. */
final class Restoration implements LiveWalk.Visitor {
  private final Replica replica;
  private final Inode index;
  private final Twins twins;

  /** Sorted, with one entry for each name. Counts of links include those in other snapshots. */
  private final long[] inodes;

  private Restoration(Replica replica, Inode index, Twins twins, long[] inodes) {
    this.replica = replica;
    this.index = index;
    this.twins = twins;
    this.inodes = inodes;
  }

  static void run(Volume snapshot, Volume draft, Replica.Budget budget) throws IOException {
    Trace trace = Trace.ofRestore(draft, snapshot);
    try (Replica replica = new Replica(draft.upper(), budget);
        Inode index = trace.createIndex();
        Twins twins = new Twins(draft, replica)) {
      LiveWalk.run(snapshot.upper(), new Restoration(replica, index, twins, inodes(snapshot)));
    }
    Trace.Fingerprint fingerprint = new Trace.Fingerprint();
    LiveWalk.run(draft.upper(), fingerprint);
    trace.record(fingerprint);
    Capture.awaitTick();
  }

  @Override
  public boolean visit(Inode source) throws IOException {
    Status status = source.status();
    if (status.isFolder()) {
      replica.enter(source);
    } else if (hasSeveralNames(status.number())) {
      twins.copy(source, Long.toString(status.number()));
    } else {
      replica.copy(source).close();
      try (Inode finished = replica.child(source.name())) {
        if (Trace.canShare(finished.status())) {
          source.link(index, Trace.key(finished.status()));
        }
      }
    }
    return true;
  }

  @Override
  public void leave(Status folder) throws IOException {
    replica.leave(folder);
  }

  private boolean hasSeveralNames(long inode) {
    int at = Arrays.binarySearch(inodes, inode);
    return (at > 0 && inodes[at - 1] == inode)
        || (at >= 0 && at + 1 < inodes.length && inodes[at + 1] == inode);
  }

  private static long[] inodes(Volume snapshot) throws IOException {
    LongStream.Builder numbers = LongStream.builder();
    LiveWalk.run(
        snapshot.upper(),
        inode -> {
          if (inode.status().links() > 1) {
            numbers.add(inode.status().number());
          }
          return true;
        });
    return numbers.build().sorted().toArray();
  }
}
