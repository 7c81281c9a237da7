package dev.cubby.worker.disk;

import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Kernel;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * Holds one mounted disk to a limit on its present files.
 *
 * <p>The kernel counts something else, the <i>charge</i>: what the subvolume has written and
 * anything still holds. That leaves out what it inherited, and includes what only its snapshots
 * keep. So the kernel's limit is set to the charge plus the room that is left, and is set anew when
 * the two counts may have drifted apart by enough to matter.
 */
final class Quota {
  static final Duration MIN_PAUSE = Duration.ofMillis(250);

  /** With less room than this, the next command could need all that a deletion has freed. */
  private static final long TIGHT_BYTES = 4L << 30;

  /** More than this is not written before the next regular look. */
  private static final long NEARLY_FULL_BYTES = 1L << 30;

  private static final long MAX_DRIFT_BYTES = 1L << 30;

  /** Deleting a file of the image writes a whiteout, so a full disk keeps getting this much... */
  private static final long CRUMB_BYTES = 512 << 10;

  /** ...until it has grown this far past its limit. */
  private static final long GRACE_BYTES = 4 << 20;

  /** A start waits for no more than a few milliseconds of measuring, unless the limit is tight. */
  private static final long QUICK_ITEMS = 10_000;

  private static final int UNMEASURED_SHARE = 64;
  private static final int REST_PER_WORK = 4;

  private final Btrfs btrfs;
  private final long subvolume;
  private final Path counters;
  private final long limitBytes;

  /** Not the monitor, since {@link #retire} must not wait for a measurement. */
  private final Object looking = new Object();

  private volatile long ceilingBytes = -1;
  private volatile long kernelLimitBytes = -1;
  private long measuredCharge = -1;
  private long measuredGeneration = -1;
  private volatile long dueNanos = System.nanoTime();
  private boolean retired;

  Quota(Btrfs btrfs, long subvolume, Path counters, long limitBytes) {
    this.btrfs = btrfs;
    this.subvolume = subvolume;
    this.counters = counters;
    this.limitBytes = limitBytes;
  }

  /** Sets a first limit, quickly. Call it before any other thread can {@link #look}. */
  void begin() throws IOException {
    long charge = charge();
    long maxItems = limitBytes < TIGHT_BYTES ? Long.MAX_VALUE : QUICK_ITEMS;
    OptionalLong present =
        root().shared() ? Trees.usedBytes(btrfs, subvolume, maxItems) : OptionalLong.of(charge);
    if (present.isPresent()) {
      allow(charge, present.getAsLong());
    } else {
      apply(charge + limitBytes / UNMEASURED_SHARE);
    }
    dueNanos = System.nanoTime() + MIN_PAUSE.toNanos() / 2;
  }

  boolean isDue() {
    return System.nanoTime() - dueNanos >= 0;
  }

  /** Whether the next write may need what a deletion has freed. False until it is measured. */
  boolean isNearlyFull() throws IOException {
    return ceilingBytes >= 0 && room(charge()) < Math.min(limitBytes / 2, NEARLY_FULL_BYTES);
  }

  /** Corrects the kernel's limit for all that was done before this call. */
  void look() throws IOException {
    synchronized (looking) {
      correct();
    }
  }

  /** Once this returns, it sets no more limits. */
  synchronized void retire() {
    retired = true;
  }

  private void correct() throws IOException {
    long began = System.nanoTime();
    long charge = charge();
    Trees.Root root = root();
    long rest = 0;
    if (!root.shared()) {
      allow(charge, charge);
    } else if (mayHaveDrifted(charge, root)) {
      // What has been deleted leaves the tree at once, and the charge only with a commit.
      btrfs.commit();
      long committed = System.nanoTime();
      measuredGeneration = root().generation();
      measuredCharge = charge();
      allow(measuredCharge, Trees.usedBytes(btrfs, subvolume, Long.MAX_VALUE).orElseThrow());
      rest = REST_PER_WORK * (System.nanoTime() - committed);
    }
    long untilTight = Upkeep.timeToWrite(room(charge()) - TIGHT_BYTES).toNanos();
    dueNanos = began + Math.max(rest, untilTight);
  }

  private boolean mayHaveDrifted(long charge, Trees.Root root) throws IOException {
    if (measuredCharge < 0 || Math.abs(charge - measuredCharge) > MAX_DRIFT_BYTES) {
      return true;
    }
    return room(charge) < TIGHT_BYTES
        && (charge != measuredCharge
            || root.generation() != measuredGeneration
            || counter("rsv_meta_pertrans") > 0);
  }

  private void allow(long charge, long presentBytes) throws IOException {
    long unwritten = unwrittenBytes();
    long used = presentBytes + unwritten;
    if (ceilingBytes < 0) {
      ceilingBytes = Math.max(limitBytes, used) + GRACE_BYTES;
    }
    long room = Math.max(limitBytes - used, Math.clamp(ceilingBytes - used, 0, CRUMB_BYTES));
    apply(charge + unwritten + room);
  }

  private synchronized void apply(long bytes) throws IOException {
    if (!retired && bytes != kernelLimitBytes) {
      btrfs.limit(subvolume, bytes);
      kernelLimitBytes = bytes;
    }
  }

  private long room(long charge) throws IOException {
    return kernelLimitBytes - charge - unwrittenBytes();
  }

  private Trees.Root root() throws IOException {
    return Trees.root(btrfs, subvolume).orElseThrow(() -> new IOException("The disk is gone"));
  }

  private long charge() throws IOException {
    return counter("exclusive");
  }

  private long unwrittenBytes() throws IOException {
    return counter("rsv_data");
  }

  private long counter(String name) throws IOException {
    return Long.parseLong(Kernel.read(counters.resolve(name)));
  }
}
