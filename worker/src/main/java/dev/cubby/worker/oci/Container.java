package dev.cubby.worker.oci;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.runtime.Consumption;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.cgroup.Cgroup;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.PinnedProcess;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;

/** A running guest with its cgroup and socket. It costs the worker one descriptor and no thread. */
final class Container {
  private static final Duration EXIT_DEADLINE = Duration.ofSeconds(60);

  private final String name;
  private final String token;
  private final Isolation isolation;
  private final PinnedProcess guest;
  private final Cgroup cgroup;
  private final RunFolder files;

  Container(
      String name,
      String token,
      Isolation isolation,
      PinnedProcess guest,
      Cgroup cgroup,
      RunFolder files) {
    this.name = name;
    this.token = token;
    this.isolation = isolation;
    this.guest = guest;
    this.cgroup = cgroup;
    this.files = files;
  }

  GuestAddress address() {
    return files.address(name, token);
  }

  Isolation isolation() {
    return isolation;
  }

  boolean isAlive() {
    try {
      return guest.isAlive();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Consumption consumption() throws IOException {
    Consumption outside = cgroup.consumption();
    return isRunningMachine() ? new VmInside(address()).refine(outside) : outside;
  }

  long cpuMillis() throws IOException {
    return cgroup.cpuTime().toMillis();
  }

  /** As {@link dev.cubby.worker.disk.Settler#settle}. A machine has done so before it froze. */
  Closeable settle(boolean hold) throws IOException {
    return isRunningMachine() ? new VmInside(address()).settle(hold) : () -> {};
  }

  void limit(Limits limits, double maxCpus, Engine engine) throws IOException {
    cgroup.limitMemory(engine.cgroupMemoryBytes(limits));
    cgroup.limitCpus(Math.min(limits.cpus(), maxCpus));
    cgroup.limitTasks(engine.limitProcesses(name, limits.processes()));
  }

  void setFrozen(boolean frozen) throws IOException {
    if (frozen) {
      settle(false).close();
    }
    cgroup.setFrozen(frozen);
  }

  void claim(SandboxSpec spec) throws IOException {
    files.write(
        name, new Claim(spec.id(), spec.epoch(), spec.disk(), guest.pid(), token, isolation));
  }

  /** Keeps its root mounted until the result is closed, even when all its processes have ended. */
  Closeable holdMounts() {
    try {
      if (isAlive()) {
        return Descriptor.open(Path.of("/proc/%d/ns/mnt".formatted(guest.pid())));
      }
    } catch (IOException e) {
      // It is exiting, and unmounts as it does.
    }
    return () -> {};
  }

  /** Ends its processes and removes all trace of it. Safe to repeat, but not from two threads. */
  void destroy() throws IOException {
    if (isAlive()) {
      // The kernel ends the rest of a PID namespace, and waits for it, before its PID 1 exits.
      // What is left of gVisor goes with the cgroup.
      guest.kill();
      cgroup.setFrozen(false);
      if (!guest.awaitExit(EXIT_DEADLINE)) {
        throw new IOException("The processes in %s do not end".formatted(cgroup));
      }
    }
    guest.close();
    cgroup.destroy();
    files.forget(name);
  }

  /** Lets go of it and leaves it running. */
  void abandon() throws IOException {
    guest.close();
  }

  private boolean isRunningMachine() throws IOException {
    return isolation == Isolation.MICROVM && isAlive() && !cgroup.isFrozen();
  }
}
