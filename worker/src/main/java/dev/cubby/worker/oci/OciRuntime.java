package dev.cubby.worker.oci;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.cgroup.Cgroup;
import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.disk.Disk;
import dev.cubby.worker.disk.LocalDisks;
import dev.cubby.worker.disk.Settler;
import dev.cubby.worker.image.Kit;
import dev.cubby.worker.linux.FileErrors;
import dev.cubby.worker.linux.PinnedProcess;
import dev.cubby.worker.linux.UserNamespace;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs sandboxes as containers on this machine. Only one may be open for an installation. */
public final class OciRuntime implements SandboxRuntime, Settler, Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(OciRuntime.class);

  /** The kernel takes no quota below a millisecond in each period. */
  private static final double MIN_CPUS = 0.01;

  private static final long MIN_MEMORY_BYTES = 16L << 20;
  private static final int MAX_PROCESSES = 1_000_000;

  /**
   * A sandbox's container.
   *
   * @param epoch the latest that a call has named
   */
  private record Running(Container container, DiskId disk, long epoch, boolean frozen) {
    boolean serves(SandboxSpec spec) {
      return epoch >= spec.epoch() && !container.isolation().isBelow(spec.isolation());
    }
  }

  private final LocalDisks disks;
  private final RunFolder files;
  private final CgroupParent cgroups;
  private final Starter starter;
  private final Pool pool;
  private final Map<SandboxId, Running> sandboxes = new ConcurrentHashMap<>();
  private final Turns<SandboxId> turns = new Turns<>();

  /** Adopts the sandboxes that run, and removes what is half made. */
  public OciRuntime(Installation installation, Settings settings, LocalDisks disks, Images images)
      throws IOException {
    this.disks = disks;
    files = new RunFolder(installation);
    RuntimeCall.endStrays(files);
    files.create();
    cgroups = CgroupParent.open(installation);
    adopt();
    Kit kit = new Kit(installation, settings);
    if (sandboxes.values().stream()
        .noneMatch(one -> one.container().isolation() == Isolation.MICROVM)) {
      kit.collect();
    }
    starter = new Starter(installation, files, cgroups, kit, settings);
    pool = new Pool(starter, disks, images, settings);
  }

  /** Ends all of an installation's containers and removes their files, while no worker runs. */
  public static void tearDown(Installation installation) throws IOException {
    RunFolder files = new RunFolder(installation);
    RuntimeCall.endStrays(files);
    try (ExecutorService each = Executors.newVirtualThreadPerTaskExecutor()) {
      for (String name : files.names()) {
        Claim claim = files.claim(name).orElse(null);
        if (claim != null
            && claim.isolation() == Isolation.MICROVM
            && !CgroupParent.isFrozen(installation, name)) {
          each.execute(() ->
              IOUtils.closeQuietly(new VmInside(files.address(name, claim.token())).settle(false)));
        }
      }
    }
    CgroupParent.destroy(installation);
    files.delete();
  }

  /** What every sandbox must be told that it lacks. */
  public Set<Limitation> limitations() {
    Set<Limitation> all = new HashSet<>(cgroups.limitations());
    if (UserNamespace.isNested()) {
      all.add(Limitation.NO_FOLDER_RENAMES);
    }
    return Set.copyOf(all);
  }

  /** Begins to keep started containers of the default image waiting. */
  public void fillPool() {
    pool.fill();
  }

  @Override
  public void require(Isolation isolation) {
    starter.engine(isolation).requireUsable();
  }

  @Override
  public GuestAddress start(SandboxSpec spec) {
    check(spec.limits());
    try (Closeable _ = turn(spec.id())) {
      Running known = sandboxes.get(spec.id());
      if (known != null && known.serves(spec) && known.container().isAlive()) {
        return known.container().address();
      }
      require(spec.isolation());
      starter.engine(spec.isolation()).awaitParts();
      end(spec.id());
      Container container = startOnLease(spec);
      sandboxes.put(spec.id(), new Running(container, spec.disk(), spec.epoch(), false));
      return container.address();
    } catch (IOException e) {
      throw failure("start", spec.id(), e);
    }
  }

  @Override
  public void rest(SandboxId id, long epoch, Rest rest) {
    try (Closeable _ = turn(id)) {
      Running known = sandboxes.get(id);
      if (known == null || known.epoch() > epoch) {
        return;
      }
      if (rest == Rest.PARKED) {
        end(id);
      } else {
        known.container().setFrozen(rest == Rest.FROZEN);
        sandboxes.put(id, new Running(known.container(), known.disk(), epoch, rest == Rest.FROZEN));
      }
    } catch (IOException e) {
      throw failure(rest == Rest.AWAKE ? "wake" : "rest", id, e);
    }
  }

  @Override
  public void stop(SandboxId id) {
    try (Closeable _ = turn(id)) {
      end(id);
    } catch (IOException e) {
      throw failure("stop", id, e);
    }
  }

  /** Also clears away the sandboxes whose guests have died, which frees their disks. */
  @Override
  public Set<SandboxId> running() {
    Set<SandboxId> alive = new HashSet<>();
    sandboxes.forEach((id, sandbox) -> {
      if (sandbox.container().isAlive()) {
        alive.add(id);
      } else {
        clearAway(id, sandbox);
      }
    });
    return Set.copyOf(alive);
  }

  @Override
  public Set<SandboxId> frozen() {
    return sandboxes.entrySet().stream()
        .filter(sandbox -> sandbox.getValue().frozen())
        .map(Map.Entry::getKey)
        .collect(Collectors.toUnmodifiableSet());
  }

  @Override
  public Optional<Consumption> consumption(SandboxId id) {
    return measure(id, Container::consumption);
  }

  @Override
  public Optional<Long> cpuMillis(SandboxId id) {
    return measure(id, Container::cpuMillis);
  }

  private <T> Optional<T> measure(SandboxId id, IOFunction<Container, T> gauge) {
    Running sandbox = sandboxes.get(id);
    if (sandbox == null) {
      return Optional.empty();
    }
    try {
      return Optional.of(gauge.apply(sandbox.container()))
          .filter(_ -> sandbox.container().isAlive());
    } catch (IOException e) {
      if (sandbox.container().isAlive()) {
        throw new UncheckedIOException(e);
      }
      return Optional.empty();
    }
  }

  @Override
  public Closeable settle(DiskId disk, boolean hold) throws IOException {
    for (Map.Entry<SandboxId, Running> entry : sandboxes.entrySet()) {
      Container container = entry.getValue().container();
      if (container.isolation() == Isolation.MICROVM && entry.getValue().disk().equals(disk)) {
        return hold ? hold(entry.getKey(), container) : container.settle(false);
      }
    }
    return () -> {};
  }

  @Override
  public Capacity capacity() {
    return cgroups.capacity();
  }

  /** Empties the pool, and leaves the sandboxes running. */
  @Override
  public void close() throws IOException {
    try (starter) {
      pool.close();
    }
    for (Running sandbox : sandboxes.values()) {
      sandbox.container().abandon();
    }
  }

  /** A frozen machine cannot be asked to hold still, so it is kept from waking. */
  private Closeable hold(SandboxId id, Container container) throws IOException {
    Closeable turn = turn(id);
    Running sandbox = sandboxes.get(id);
    if (sandbox != null && sandbox.frozen()) {
      return turn;
    }
    try (turn) {
      return container.settle(true);
    }
  }

  private void adopt() throws IOException {
    Set<String> names = new HashSet<>(files.names());
    names.addAll(cgroups.children());
    for (String name : names) {
      Cgroup cgroup = cgroups.child(name);
      Claim claim = files.claim(name).orElse(null);
      PinnedProcess guest = claim == null ? null : cgroup.pin(claim.pid()).orElse(null);
      if (claim == null || guest == null) {
        cgroup.destroy();
        files.forget(name);
      } else {
        disks.leases().take(claim.disk());
        Isolation isolation = Objects.requireNonNullElse(claim.isolation(), Isolation.CONTAINER);
        Container container = new Container(name, claim.token(), isolation, guest, cgroup, files);
        sandboxes.put(
            claim.sandbox(),
            new Running(container, claim.disk(), claim.epoch(), cgroup.isFrozen()));
      }
    }
  }

  private Container startOnLease(SandboxSpec spec) throws IOException {
    disks.leases().take(spec.disk());
    try {
      Optional<Disk> disk = disks.find(spec.disk(), spec.image());
      return disk.isPresent() ? startOnOldDisk(spec, disk.get()) : startOnNewDisk(spec);
    } catch (IOException | RuntimeException e) {
      disks.leases().release(spec.disk());
      throw e;
    }
  }

  private Container startOnOldDisk(SandboxSpec spec, Disk disk) throws IOException {
    Container container = starter.start(disk, spec.isolation(), spec.limits());
    try {
      limit(container, spec);
      disks.limit(spec.disk(), spec.limits().diskBytes());
      container.claim(spec);
      return container;
    } catch (IOException | RuntimeException e) {
      container.destroy();
      throw e;
    }
  }

  private Container startOnNewDisk(SandboxSpec spec) throws IOException {
    Pool.Fresh fresh = pool.take(spec.image(), spec.isolation(), spec.limits());
    boolean kept = false;
    try {
      limit(fresh.container(), spec);
      disks.keep(fresh.draft(), spec.disk());
      kept = true;
      disks.limit(spec.disk(), spec.limits().diskBytes());
      fresh.container().claim(spec);
      return fresh.container();
    } catch (IOException | RuntimeException e) {
      fresh.close();
      // Until then, a disk with that id is one that was restored meanwhile.
      if (kept) {
        disks.discard(spec.disk());
      }
      throw e;
    }
  }

  private void limit(Container container, SandboxSpec spec) throws IOException {
    container.limit(spec.limits(), cgroups.maxCpus(), starter.engine(spec.isolation()));
  }

  private void end(SandboxId id) throws IOException {
    Running sandbox = sandboxes.get(id);
    if (sandbox == null) {
      return;
    }
    sandbox.container().settle(false).close();
    Closeable mounts = sandbox.container().holdMounts();
    try {
      sandbox.container().destroy();
    } catch (IOException e) {
      mounts.close();
      throw e;
    }
    disks.leases().release(sandbox.disk(), mounts);
    sandboxes.remove(id);
  }

  private void clearAway(SandboxId id, Running dead) {
    if (turns.tryBegin(id)) {
      try {
        if (dead.equals(sandboxes.get(id))) {
          end(id);
        }
      } catch (IOException e) {
        LOG.warn("Could not clear away {}, whose guest has died.", id, e);
      } finally {
        turns.end(id);
      }
    }
  }

  private Closeable turn(SandboxId id) throws IOException {
    turns.begin(id);
    return () -> turns.end(id);
  }

  private static void check(Limits limits) {
    if (!(limits.cpus() >= MIN_CPUS)
        || limits.memoryBytes() < MIN_MEMORY_BYTES
        || limits.processes() < 1
        || limits.processes() > MAX_PROCESSES) {
      throw CubbyException.invalid(
          "A sandbox cannot run with %s CPUs, %d bytes of memory and %d processes."
              .formatted(limits.cpus(), limits.memoryBytes(), limits.processes()),
          "Give it at least %s CPUs and %d MiB, and from 1 to %d processes."
              .formatted(MIN_CPUS, MIN_MEMORY_BYTES >> 20, MAX_PROCESSES));
    }
  }

  private static CubbyException failure(String action, SandboxId id, IOException cause) {
    LOG.error("Could not {} {}.", action, id, cause);
    if (FileErrors.isOutOfSpace(cause)) {
      return new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Could not %s the sandbox %s: Cubby's machine is out of space.".formatted(action, id),
          "Stop sandboxes that are no longer needed, or free space there, then retry.",
          cause);
    }
    return new CubbyException(
        ErrorCode.INTERNAL,
        "The container runtime could not %s the sandbox %s.".formatted(action, id),
        "Retry. If it fails again, run `cubby doctor` on Cubby's machine; Cubby's log has the"
            + " cause.",
        cause);
  }
}
