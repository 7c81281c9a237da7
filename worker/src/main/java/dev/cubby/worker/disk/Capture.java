package dev.cubby.worker.disk;

import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.LiveWalk;
import dev.cubby.worker.linux.Replica;
import dev.cubby.worker.linux.Status;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Copies a disk, which may be in use, into a snapshot. A file that has not changed since an earlier
 * snapshot becomes a hard link to the copy there.
 */
final class Capture implements LiveWalk.Visitor {
  /** File times come from a clock that ticks at least this often. */
  private static final Duration TICK = Duration.ofMillis(20);

  private final Replica replica;
  private final Inode index;
  private final Twins twins;
  private final @Nullable Trace earlier;
  private final Instant began;
  private final Trace.Fingerprint fingerprint = new Trace.Fingerprint();

  private Capture(
      Replica replica, Inode index, Twins twins, @Nullable Trace earlier, Instant began) {
    this.replica = replica;
    this.index = index;
    this.twins = twins;
    this.earlier = earlier;
    this.began = began;
  }

  static void run(Volume disk, Volume draft, @Nullable Trace earlier, Replica.Budget budget)
      throws IOException {
    Trace trace = Trace.in(draft);
    Instant began = awaitTick();
    try (Replica replica = new Replica(draft.upper(), budget);
        Inode index = trace.createIndex();
        Twins twins = new Twins(draft, replica)) {
      Capture capture = new Capture(replica, index, twins, earlier, began);
      LiveWalk.run(disk.upper(), capture);
      trace.record(capture.fingerprint);
    }
  }

  /** Returns a time. Any write after this call gives its file a later change time than that. */
  static Instant awaitTick() throws InterruptedIOException {
    Instant now = Instant.now();
    try {
      Thread.sleep(TICK);
      return now;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  @Override
  public boolean visit(Inode source) throws IOException {
    Status status = source.status();
    // A second write in the same tick would leave no sign on a file that is being written now.
    boolean settled = !status.changed().isAfter(began);
    if (!settled && !status.isFolder() && !status.isWhiteout()) {
      fingerprint.spoil();
    }
    fingerprint.visit(source);
    if (status.isFolder()) {
      replica.enter(source);
    } else if (status.links() > 1 && !status.isWhiteout()) {
      twins.copy(source, Trace.key(status));
    } else {
      try (Inode copy = shareOrCopy(source)) {
        if (settled && Trace.canShare(status)) {
          index(copy, Trace.key(status));
        }
      }
    }
    return true;
  }

  @Override
  public void leave(Status folder) throws IOException {
    fingerprint.leave(folder);
    replica.leave(folder);
  }

  private Inode shareOrCopy(Inode source) throws IOException {
    Inode same = earlier == null ? null : earlier.copyOf(source.status()).orElse(null);
    if (same == null) {
      return replica.copy(source);
    }
    try (same) {
      return replica.link(same, source.name())
          ? replica.child(source.name())
          : replica.copy(source);
    }
  }

  /** A file is seen twice if its folder is moved during the walk. */
  private void index(Inode copy, String key) throws IOException {
    try (Inode known = index.child(key).orElse(null)) {
      if (known == null) {
        copy.link(index, key);
      }
    }
  }
}
