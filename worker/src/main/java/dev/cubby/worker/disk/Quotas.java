package dev.cubby.worker.disk;

import dev.cubby.core.id.DiskId;
import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Inode;
import dev.cubby.worker.linux.Kernel;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a {@link Quota} for each disk on which a sandbox runs, with btrfs's simple quotas. */
final class Quotas implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Quotas.class);

  /** On the volume, out of the sandbox's sight, for the next worker. */
  private static final String LIMIT = "trusted.cubby.limit";

  private static final long NO_LIMIT = -1;

  /** btrfs commits within 30 seconds, and any later change begins a new transaction. */
  private static final Duration QUIET_AFTER = Duration.ofSeconds(45);

  private static final Duration BETWEEN_SWEEPS = Duration.ofMinutes(10);
  private static final int MAX_LOOKS_AT_ONCE = 8;

  private final Btrfs btrfs;
  private final Shelves shelves;
  private final Leases leases;
  private final Path groups;

  /** By the name of the volume. Empty for a disk that is being mounted. */
  private final Map<String, Optional<Quota>> quotas = new ConcurrentHashMap<>();

  /** A look takes as long as its disk is large, and must not hold up those at other disks. */
  private final ExecutorService lookers =
      Executors.newFixedThreadPool(
          MAX_LOOKS_AT_ONCE, Thread.ofPlatform().name("disk quota").daemon().factory());

  private final Set<DiskId> awaitingLook = ConcurrentHashMap.newKeySet();

  private long generation;
  private long changedNanos = System.nanoTime();
  private long sweptNanos = System.nanoTime() - BETWEEN_SWEEPS.toNanos();

  Quotas(Btrfs btrfs, Shelves shelves, Leases leases) throws IOException {
    btrfs.enableSimpleQuotas();
    this.btrfs = btrfs;
    this.shelves = shelves;
    this.leases = leases;
    this.groups = btrfs.sysfs().resolve("qgroups");
  }

  /** Takes a disk's limit away until {@link #set}: at its limit, it would mount read-only. */
  void lift(Volume disk) throws IOException {
    replace(disk, Optional.empty());
    btrfs.limit(Btrfs.subvolume(disk.folder()).id(), NO_LIMIT);
  }

  void set(Volume disk, long bytes) throws IOException {
    replace(disk, Optional.empty());
    try (Inode volume = Inode.open(disk.folder())) {
      volume.setAttribute(LIMIT, Long.toString(bytes));
    }
    Quota quota = quota(disk, bytes);
    quota.begin();
    replace(disk, Optional.of(quota));
  }

  /** Gives a nearly full disk the room that it has freed, without waiting for the next round. */
  void settle(Volume disk) {
    Quota quota = find(disk).orElse(null);
    try {
      if (quota != null && quota.isNearlyFull()) {
        quota.look();
      }
    } catch (IOException e) {
      warn(new DiskId(disk.name()), e);
    }
  }

  /** What has been written to a subvolume and is still only in memory. */
  long unwrittenBytes(long subvolume) throws IOException {
    return Kernel.number(counters(subvolume).resolve("rsv_data")).orElse(0);
  }

  /** One round of upkeep, for one thread. While nothing is written, it costs one system call. */
  Duration look() throws IOException {
    long latest = btrfs.generation();
    if (latest != generation) {
      generation = latest;
      changedNanos = System.nanoTime();
    }
    if (System.nanoTime() - changedNanos < QUIET_AFTER.toNanos()) {
      quotas.keySet().removeIf(name -> !leases.isTaken(new DiskId(name)));
      leases.taken().forEach(this::lookIfDue);
      sweep();
    }
    return Quota.MIN_PAUSE;
  }

  /** Waits for the looks that were begun. Call it after the last round. */
  @Override
  public void close() {
    lookers.close();
  }

  private void lookIfDue(DiskId id) {
    Volume disk = shelves.of(id);
    boolean due = !quotas.containsKey(disk.name()) || find(disk).filter(Quota::isDue).isPresent();
    if (due && awaitingLook.add(id)) {
      lookers.execute(() -> lookAt(id));
    }
  }

  private void lookAt(DiskId id) {
    Volume disk = shelves.of(id);
    try {
      if (!quotas.containsKey(disk.name()) && disk.exists()) {
        quotas.putIfAbsent(disk.name(), adopt(disk));
      }
      Quota quota = find(disk).orElse(null);
      if (quota != null) {
        quota.look();
      }
    } catch (IOException | RuntimeException e) {
      warn(id, e);
    } finally {
      awaitingLook.remove(id);
    }
  }

  private void warn(DiskId id, Exception cause) {
    if (leases.isTaken(id)) {
      LOG.warn("Could not keep up the quota of {}.", id, cause);
    }
  }

  private Optional<Quota> find(Volume disk) {
    return quotas.getOrDefault(disk.name(), Optional.empty());
  }

  private Optional<Quota> adopt(Volume disk) throws IOException {
    try (Inode volume = Inode.open(disk.folder())) {
      String limit = volume.attribute(LIMIT).orElse(null);
      return limit == null ? Optional.empty() : Optional.of(quota(disk, Long.parseLong(limit)));
    }
  }

  /** A group outlives its subvolume for as long as snapshots hold its data, and then for ever. */
  private void sweep() throws IOException {
    if (System.nanoTime() - sweptNanos < BETWEEN_SWEEPS.toNanos()) {
      return;
    }
    sweptNanos = System.nanoTime();
    for (String name : Folders.names(groups)) {
      if (name.startsWith("0_")) {
        long subvolume = Long.parseLong(name.substring(2));
        if (Kernel.number(counters(subvolume).resolve("exclusive")).orElse(1) == 0
            && Trees.root(btrfs, subvolume).isEmpty()) {
          btrfs.deleteQuotaGroup(subvolume);
        }
      }
    }
  }

  private void replace(Volume disk, Optional<Quota> quota) {
    Optional.ofNullable(quotas.put(disk.name(), quota))
        .flatMap(old -> old)
        .ifPresent(Quota::retire);
  }

  private Quota quota(Volume disk, long bytes) throws IOException {
    long subvolume = Btrfs.subvolume(disk.folder()).id();
    return new Quota(btrfs, subvolume, counters(subvolume), bytes);
  }

  private Path counters(long subvolume) {
    return groups.resolve("0_" + subvolume);
  }
}
