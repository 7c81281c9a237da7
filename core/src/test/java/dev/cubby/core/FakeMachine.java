package dev.cubby.core;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.Storage;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A machine that runs nothing, and stalls or fails when told to. */
final class FakeMachine implements SandboxRuntime {
  static final Image SLIM =
      new Image("slim", new ImageDigest("sha256:" + "0".repeat(64)), Map.of(), "", "");

  final Map<SandboxId, DiskId> running = new ConcurrentHashMap<>();
  final Set<SandboxId> frozen = ConcurrentHashMap.newKeySet();
  final Map<DiskId, String> files = new ConcurrentHashMap<>();
  final Set<DiskId> disks = files.keySet();
  final FakeSnapshots snapshots = new FakeSnapshots(files);
  final FakeImages images = new FakeImages();
  final AtomicLong cpuMillis = new AtomicLong();
  final AtomicInteger startsBegun = new AtomicInteger();
  final AtomicInteger startsDone = new AtomicInteger();
  volatile CountDownLatch startGate = new CountDownLatch(0);
  volatile CountDownLatch stopGate = new CountDownLatch(0);
  final Map<SandboxId, Isolation> isolations = new ConcurrentHashMap<>();
  volatile Isolation strongest = Isolation.GVISOR;
  volatile boolean failStarts;
  volatile String guestSocket = "/nonexistent";
  private final Map<SandboxId, Long> epochs = new ConcurrentHashMap<>();

  Machine machine() {
    return new Machine(this, new FakeDisks(), snapshots, snapshots, images, Set::of);
  }

  @Override
  public void require(Isolation isolation) {
    if (strongest.isBelow(isolation)) {
      throw CubbyException.invalid("There is no runsc.", "Install it.");
    }
  }

  @Override
  public GuestAddress start(SandboxSpec spec) {
    require(spec.isolation());
    startsBegun.incrementAndGet();
    pass(startGate);
    if (failStarts) {
      throw new CubbyException(ErrorCode.INTERNAL, "runc broke.", "Mend it.");
    }
    files.putIfAbsent(spec.disk(), "");
    isolations.put(spec.id(), spec.isolation());
    epochs.put(spec.id(), spec.epoch());
    frozen.remove(spec.id());
    running.put(spec.id(), spec.disk());
    startsDone.incrementAndGet();
    return new GuestAddress(guestSocket, "token of " + spec.id());
  }

  @Override
  public void rest(SandboxId id, long epoch, Rest rest) {
    if (epochs.merge(id, epoch, Math::max) == epoch) {
      switch (rest) {
        case AWAKE -> frozen.remove(id);
        case FROZEN -> frozen.add(id);
        case PARKED -> running.remove(id);
      }
    }
  }

  @Override
  public Set<SandboxId> frozen() {
    return Set.copyOf(frozen);
  }

  @Override
  public void stop(SandboxId id) {
    pass(stopGate);
    running.remove(id);
  }

  @Override
  public Set<SandboxId> running() {
    return Set.copyOf(running.keySet());
  }

  @Override
  public Optional<Consumption> consumption(SandboxId id) {
    return Optional.of(new Consumption(0, cpuMillis.get(), 1));
  }

  @Override
  public Capacity capacity() {
    return new Capacity(4, 16L << 30);
  }

  static void pass(CountDownLatch gate) {
    try {
      gate.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CubbyException(ErrorCode.UNAVAILABLE, "Interrupted.", "Retry.", e);
    }
  }

  private final class FakeDisks implements Disks {
    @Override
    public Storage storage() {
      return new Storage("fake", null, false, true, 0, 0, 1L << 40);
    }

    @Override
    public Set<DiskId> list() {
      return Set.copyOf(disks);
    }

    @Override
    public long usedBytes(DiskId id) {
      return 0;
    }

    @Override
    public void delete(DiskId id) {
      if (running.containsValue(id)) {
        throw new CubbyException(ErrorCode.CONFLICT, "In use.", "Stop it.");
      }
      disks.remove(id);
    }
  }
}
