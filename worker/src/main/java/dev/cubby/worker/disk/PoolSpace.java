package dev.cubby.worker.disk;

import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Kernel;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Grows the pool ahead of its sandboxes, and gives its unused end back to the host. */
final class PoolSpace {
  private static final Logger LOG = LoggerFactory.getLogger(PoolSpace.class);
  private static final long MIB = 1 << 20;

  /** Left above the reserve, so that the pool alone never makes the host count as full. */
  static final long HOST_MARGIN_BYTES = 32 * MIB;

  /** With less than this free, the pool takes no new disks or snapshots. */
  private static final long LAST_BYTES = 32 * MIB;

  /** The least that is worth adding: it holds the metadata of many starts. */
  private static final long SLICE_BYTES = 4 * MIB;

  /** Growing ends with a commit, which a fast writer can hold up for about this long. */
  private static final Duration LEAD = Duration.ofSeconds(2);

  private static final long MAX_LEAD_BYTES = 4096 * MIB;
  private static final long CHEAP_TO_MOVE_BYTES = 512 * MIB;
  private static final Duration CALM_BEFORE_SHRINKING = Duration.ofSeconds(15);
  private static final Duration MIN_PAUSE = Duration.ofMillis(20);
  private static final Duration MAX_PAUSE = Duration.ofSeconds(1);

  private final MountedPool pool;
  private final Path promisedBytes;
  private final long stepBytes;
  private final long reserveBytes;
  private volatile boolean cramped;
  private long lastUsedBytes = Long.MAX_VALUE;
  private long lastLookNanos = System.nanoTime();
  private long calmSinceNanos = System.nanoTime();

  PoolSpace(MountedPool pool, Settings settings) throws IOException {
    this.pool = pool;
    this.promisedBytes = pool.btrfs().sysfs().resolve("allocation/data/bytes_may_use");
    this.stepBytes = stepBytes(settings);
    this.reserveBytes = settings.get(Settings.DISK_RESERVE);
  }

  static long stepBytes(Settings settings) {
    return settings.get(Settings.DISK_STEP) / MIB * MIB;
  }

  /** Less what is promised to data that is still in memory, which statfs does not know of. */
  long freeBytes() throws IOException {
    return Math.max(
        0, HostSpace.freeBytes(pool.root()) - Long.parseLong(Kernel.read(promisedBytes)));
  }

  void requireRoom() throws IOException {
    // A pool that has grown leaves the host at its reserve, where any other write takes it below.
    // Work in the pool takes only a few records from the host, so it may go on for longer.
    if (pool.hostFreeBytes() < reserveBytes / 2) {
      HostSpace.require(pool.hostPath(), reserveBytes);
    }
    if (cramped && freeBytes() < LAST_BYTES) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Cubby's machine is nearly out of disk space: the pool of disks is full at %s, and cannot grow into the %s that is kept in reserve (disk.reserve). Nothing was lost."
              .formatted(Texts.bytes(pool.fileBytes()), Texts.bytes(reserveBytes)),
          "Stop sandboxes or delete snapshots that are no longer needed, or ask the owner to free"
              + " space; cubby df shows where it goes.");
    }
  }

  /** Hands the file system a slice of the file's spare end; false if none is left. */
  synchronized boolean lendSpare() throws IOException {
    long size = pool.btrfs().device().sizeBytes() + SLICE_BYTES;
    if (size > pool.fileBytes()) {
      return false;
    }
    pool.btrfs().resize(size);
    return true;
  }

  /** One round of upkeep, for one thread. */
  synchronized Duration look() throws IOException {
    Btrfs.Device device = pool.btrfs().device();
    long free = freeBytes();
    long leadBytes = leadBytes(device.sizeBytes() - free);
    // Metadata cannot use what is free in the parts that were given to data.
    long missing =
        Math.max(
            Math.max(stepBytes * 3 / 4, leadBytes) - free,
            stepBytes / 4 - (device.sizeBytes() - device.allocatedBytes()));
    if (missing > 0) {
      calmSinceNanos = System.nanoTime();
      cramped = !grow(device, Math.ceilDiv(missing, stepBytes) * stepBytes);
      return cramped ? whileCramped() : MIN_PAUSE;
    }
    cramped = false;
    if (System.nanoTime() - calmSinceNanos > CALM_BEFORE_SHRINKING.toNanos()) {
      calmSinceNanos = System.nanoTime();
      shrink(device, device.sizeBytes() - free);
    }
    Duration pause = leadBytes > stepBytes / 8 ? MIN_PAUSE : Upkeep.timeToWrite(free);
    return pause.compareTo(MAX_PAUSE) > 0 ? MAX_PAUSE : pause;
  }

  /** What would be written during {@link #LEAD}, at the pace since the last look. */
  private long leadBytes(long usedBytes) {
    long now = System.nanoTime();
    double pace = (double) Math.max(0, usedBytes - lastUsedBytes) / (now - lastLookNanos + 1);
    lastUsedBytes = usedBytes;
    lastLookNanos = now;
    return Math.min((long) (pace * LEAD.toNanos()), MAX_LEAD_BYTES);
  }

  /** Takes what the host can spare of this; false if that is nothing. */
  private boolean grow(Btrfs.Device device, long bytes) throws IOException {
    long available = (pool.hostFreeBytes() - reserveBytes - HOST_MARGIN_BYTES) / MIB * MIB;
    long fileBytes = pool.fileBytes() + Math.clamp(available, 0, bytes);
    if (fileBytes - PoolFile.SPARE_BYTES < device.sizeBytes() + SLICE_BYTES) {
      return false;
    }
    pool.resize(fileBytes);
    LOG.info("The pool of disks has grown to {}.", Texts.bytes(fileBytes));
    return true;
  }

  /** Left to itself, the kernel takes up to a minute to free what was deleted. */
  private Duration whileCramped() throws IOException {
    if (Trees.hasDeletedSubvolumes(pool.btrfs())) {
      pool.btrfs().sync();
    }
    return MAX_PAUSE;
  }

  private void shrink(Btrfs.Device device, long usedBytes) throws IOException {
    if (device.sizeBytes() - device.allocatedBytes() > stepBytes) {
      long fileBytes = Math.ceilDiv(endToKeep(device, usedBytes), MIB) * MIB + stepBytes;
      if (fileBytes + stepBytes / 2 <= pool.fileBytes()) {
        pool.resize(fileBytes);
        lastUsedBytes = Long.MAX_VALUE;
        LOG.info("The pool of disks has shrunk to {}.", Texts.bytes(fileBytes));
      }
    }
  }

  /**
   * Moving data holds up snapshots. So it is moved only if there is little, or if the host is short
   * of space, and then for a step at a time.
   */
  private long endToKeep(Btrfs.Device device, long usedBytes) throws IOException {
    if (usedBytes < CHEAP_TO_MOVE_BYTES) {
      return device.allocatedBytes();
    }
    long end = Trees.allocatedEnd(pool.btrfs());
    return pool.hostFreeBytes() < reserveBytes + stepBytes
        ? Math.clamp(pool.fileBytes() - 2 * stepBytes, Math.min(device.allocatedBytes(), end), end)
        : end;
  }
}
