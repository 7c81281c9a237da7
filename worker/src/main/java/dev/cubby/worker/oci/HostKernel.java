package dev.cubby.worker.oci;

import dev.cubby.core.runtime.Limits;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Program;
import dev.cubby.worker.network.SandboxNetwork;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;

/** Starts containers on the host's kernel. */
final class HostKernel implements Engine {
  private static final int NETWORKS_AHEAD = 2;

  /** The guest and its helpers must be able to fork when commands have used up their allowance. */
  private static final int GUEST_TASKS = 32;

  private final int firstHostId;
  private final RuntimeCall runtime;
  private final ContainerConfig config;
  private final Stock<Descriptor> networks;

  HostKernel(Installation installation, RunFolder files, CgroupParent cgroups, Settings settings)
      throws IOException {
    this.firstHostId = installation.firstHostId();
    Program program = Crun.usable().isPresent() ? Program.CRUN : Program.RUNC;
    this.runtime = new RuntimeCall(program, files, cgroups, settings);
    this.config = new ContainerConfig(installation, settings, runtime.bundle());
    // Refilled at once, while the runtime waits on the kernel and before the first command needs
    // the CPU.
    this.networks =
        new Stock<>(
            "stock of networks",
            NETWORKS_AHEAD,
            Duration.ZERO,
            () -> SandboxNetwork.create(installation.firstHostId()));
    networks.start();
  }

  /** Cubby does not start on a machine that lacks runc. */
  @Override
  public void requireUsable() {}

  @Override
  public int start(Launch launch) throws IOException {
    try (Descriptor network = network();
        Descriptor output = Descriptor.memoryFile()) {
      return launch
          .disk()
          .apart(own -> {
            runtime.stage(own, network);
            launch.disk().mount(Files.createDirectory(runtime.bundle().rootfs()), own);
            return runtime.run(own, launch, config.template(), network, output);
          });
    }
  }

  @Override
  public long cgroupMemoryBytes(Limits limits) {
    return limits.memoryBytes();
  }

  @Override
  public long limitProcesses(String name, int processes) {
    return processes + (long) GUEST_TASKS;
  }

  @Override
  public void close() throws IOException {
    networks.close();
  }

  private Descriptor network() throws IOException {
    Optional<Descriptor> ready = networks.take(network -> true);
    return ready.isPresent() ? ready.get() : SandboxNetwork.create(firstHostId);
  }
}
