package dev.cubby.worker.oci;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.disk.Disk;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.PinnedProcess;
import dev.cubby.worker.linux.Program;
import dev.cubby.worker.network.SandboxNetwork;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Starts containers on the host's kernel. runc runs once for each, on a throwaway thread that alone
 * sees the bundle and the mounted disk. Afterwards nothing of runc is left, not even its state.
 */
final class Runc implements Engine {
  private static final int NETWORKS_AHEAD = 2;
  private static final Duration STRAY_DEADLINE = Duration.ofSeconds(10);

  /** The guest and its helpers must be able to fork when commands have used up their allowance. */
  private static final int GUEST_TASKS = 32;

  private final int firstHostId;
  private final RunFolder files;
  private final CgroupParent cgroups;
  private final Duration deadline;
  private final Bundle bundle;
  private final ContainerConfig config;
  private final Stock<Descriptor> networks;

  Runc(Installation installation, RunFolder files, CgroupParent cgroups, Settings settings)
      throws IOException {
    this.firstHostId = installation.firstHostId();
    this.files = files;
    this.cgroups = cgroups;
    this.deadline = settings.get(Settings.START_TIMEOUT);
    this.bundle = new Bundle(files.stage());
    this.config = new ContainerConfig(installation, settings, bundle);
    // Refilled at once, while runc waits on the kernel and before the first command needs the CPU.
    this.networks =
        new Stock<>(
            "stock of networks",
            NETWORKS_AHEAD,
            Duration.ZERO,
            () -> SandboxNetwork.create(installation.firstHostId()));
    networks.start();
  }

  /** Ends any runc that a dead worker left running, before it makes what nobody would remove. */
  static void endStrays(RunFolder files) throws IOException {
    List<String> ours = List.of("--bundle", files.stage().toString());
    for (ProcessHandle candidate : ProcessHandle.allProcesses().toList()) {
      List<String> arguments = candidate.info().arguments().map(List::of).orElse(List.of());
      if (Collections.indexOfSubList(arguments, ours) >= 0) {
        try (PinnedProcess stray = PinnedProcess.of((int) candidate.pid()).orElse(null)) {
          if (stray != null && candidate.destroyForcibly() && !stray.awaitExit(STRAY_DEADLINE)) {
            throw new IOException(
                "The runc with process id %d does not end".formatted(stray.pid()));
          }
        }
      }
    }
  }

  /** Cubby does not start on a machine that lacks runc. */
  @Override
  public void requireUsable() {}

  @Override
  public long cgroupMemoryBytes(long memoryBytes) {
    return memoryBytes;
  }

  @Override
  public int start(Launch launch) throws IOException {
    try (Descriptor network = network()) {
      return launch
          .disk()
          .apart(own -> run(own, launch.name(), launch.token(), launch.disk(), network));
    }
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

  private int run(Namespaces own, String name, String token, Disk disk, Descriptor network)
      throws IOException {
    own.joinNetwork(network);
    own.mountTmpfs(bundle.folder());
    disk.mount(Files.createDirectory(bundle.rootfs()), own);
    // Only the owner of a network namespace may mount its sysfs, and that is not the sandbox.
    own.mountSysfs(Files.createDirectory(bundle.sysfs()));
    own.bindProgram(files.guest(), Files.createFile(bundle.guest()));
    Files.write(bundle.config(), config.render(token, cgroups.pathForRunc(name, own), network));
    // Made after joining, as a socket gives its holder a view of the network in which it was made.
    try (Descriptor listener = files.listen(name)) {
      if (!Program.RUNC.succeedsWith(listener, arguments(name), deadline)) {
        String log = Files.exists(bundle.log()) ? Kernel.read(bundle.log()) : "it left no log";
        throw new IOException("runc failed: " + log);
      }
    }
    return Integer.parseInt(Kernel.read(bundle.pidFile()));
  }

  private List<String> arguments(String name) {
    return List.of(
        "--root=" + bundle.state(),
        "--log=" + bundle.log(),
        "run",
        "--detach",
        // A keyring for each would use up the quota of the host id that all sandboxes share.
        "--no-new-keyring",
        "--preserve-fds=1",
        "--pid-file=" + bundle.pidFile(),
        "--bundle",
        bundle.folder().toString(),
        name);
  }
}
