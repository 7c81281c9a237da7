package dev.cubby.worker.disk;

import dev.cubby.core.id.DiskId;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees to it that a disk is never mounted twice, nor deleted under a sandbox. */
public final class Leases {
  private static final Logger LOG = LoggerFactory.getLogger(Leases.class);
  private static final Duration UNMOUNT_DEADLINE = Duration.ofSeconds(60);
  private static final int UNMOUNT_THREADS = 8;

  /** A change to the folder of a disk. */
  interface Change {
    void apply() throws IOException;
  }

  private final Set<DiskId> leased = new HashSet<>();
  private final Set<DiskId> unmounting = new HashSet<>();
  private final List<DiskId> changing = new ArrayList<>();
  private final ExecutorService unmounter =
      Executors.newFixedThreadPool(
          UNMOUNT_THREADS, Thread.ofPlatform().name("unmount").daemon().factory());

  Leases() {}

  /**
   * Takes a disk, which need not exist, once its last mount is gone.
   *
   * @throws CubbyException {@code CONFLICT} if it is taken
   */
  public synchronized void take(DiskId id) {
    long deadline = System.nanoTime() + UNMOUNT_DEADLINE.toNanos();
    try {
      while (unmounting.contains(id) || changing.contains(id)) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw stillUnmounting(id);
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stillUnmounting(id);
    }
    requireFree(id);
    leased.add(id);
  }

  /** Gives back a disk that is not mounted. */
  public synchronized void release(DiskId id) {
    leased.remove(id);
  }

  /**
   * Gives back a disk that only {@code lastHold} keeps mounted, and closes that in the background:
   * unmounting an overlay flushes the whole file system below it, which can take seconds.
   */
  public synchronized void release(DiskId id, Closeable lastHold) {
    leased.remove(id);
    unmounting.add(id);
    unmounter.execute(() -> unmount(id, lastHold));
  }

  /** Holds up only this disk, as a change may have to wait for the file system. */
  void whileFree(DiskId id, Change change) throws IOException {
    synchronized (this) {
      requireFree(id);
      changing.add(id);
    }
    try {
      change.apply();
    } finally {
      synchronized (this) {
        changing.remove(id);
        notifyAll();
      }
    }
  }

  synchronized Set<DiskId> taken() {
    return Set.copyOf(leased);
  }

  synchronized boolean isTaken(DiskId id) {
    return leased.contains(id);
  }

  void close() {
    unmounter.shutdown();
  }

  private void unmount(DiskId id, Closeable lastHold) {
    try {
      lastHold.close();
    } catch (IOException e) {
      LOG.warn("Could not unmount {}.", id, e);
    }
    synchronized (this) {
      unmounting.remove(id);
      notifyAll();
    }
  }

  private void requireFree(DiskId id) {
    if (leased.contains(id)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "A sandbox runs on the disk %s.".formatted(id),
          "Stop that sandbox first.");
    }
  }

  private static CubbyException stillUnmounting(DiskId id) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "The disk %s is still being written out after its last sandbox.".formatted(id),
        "Retry shortly.");
  }
}
