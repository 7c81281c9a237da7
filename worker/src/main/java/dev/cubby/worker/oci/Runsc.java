package dev.cubby.worker.oci;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.runtime.Limits;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.cgroup.Cgroup;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.Patience;
import dev.cubby.worker.linux.Program;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Starts containers on gVisor. Like runc, runsc runs once for each and keeps no state. What stays
 * in the cgroup is gVisor's kernel, the processes in which that runs programs, and the
 * <i>gofer</i>, which holds the mounts.
 */
final class Runsc implements Engine {
  /** gVisor itself takes about half of this. */
  private static final long MIN_MEMORY_BYTES = 64L << 20;

  /**
   * Each process inside takes a few threads of the host. gVisor dies when it is refused one, so the
   * cgroup's limit is only a backstop behind the one that the guest sets.
   */
  private static final int TASKS_PER_PROCESS = 4;

  private static final int OWN_TASKS = 256 + 4 * Runtime.getRuntime().availableProcessors();

  private final int firstHostId;
  private final RunFolder files;
  private final Duration deadline;
  private final Bundle bundle;
  private final RunscConfig config;

  /** When the runsc that last passed its check was written, as checking takes a run of it. */
  private volatile @Nullable FileTime passed;

  Runsc(Installation installation, RunFolder files, Settings settings) throws IOException {
    this.firstHostId = installation.firstHostId();
    this.files = files;
    this.deadline = settings.get(Settings.START_TIMEOUT);
    // Not the stage itself, by which RuntimeCall knows its strays: a gofer names its bundle for
    // life.
    this.bundle = new Bundle(files.stage().resolve("gvisor"));
    this.config = new RunscConfig(installation, settings, bundle);
  }

  @Override
  public void requireUsable() {
    FileTime installed = installed();
    if (installed != null && installed.equals(passed)) {
      return;
    }
    Obstacle obstacle = RunscCheck.obstacle().orElse(null);
    if (obstacle != null) {
      throw obstacle.refusal(Isolation.GVISOR);
    }
    passed = installed;
  }

  @Override
  public long cgroupMemoryBytes(Limits limits) {
    return Math.max(limits.memoryBytes(), MIN_MEMORY_BYTES);
  }

  @Override
  public int start(Launch launch) throws IOException {
    Path door = Folders.ensure(files.door(launch.name()), 0700);
    Folders.setOwner(door, firstHostId, firstHostId);
    Folders.ensure(files.limits(launch.name()), 0755);
    launch.disk().apart(own -> run(own, launch));
    // Only the guest has run so far, so the door holds what the guest put there.
    Path socket = door.resolve("socket");
    if (!Patience.retry(deadline, () -> answers(socket) || launch.cgroup().members().isEmpty())
        || !answers(socket)) {
      Path report = door.resolve("report");
      throw new IOException(
          "The guest did not come up on gVisor: "
              + (Files.exists(report) ? Kernel.read(report) : "it left no report"));
    }
    files.takeSocket(launch.name(), socket);
    return gofer(launch.cgroup());
  }

  @Override
  public long limitProcesses(String name, int processes) throws IOException {
    Path file = files.limits(name).resolve("processes");
    Folders.setMode(Files.writeString(file, processes + "\n"), 0644);
    return (long) TASKS_PER_PROCESS * processes + OWN_TASKS;
  }

  @Override
  public void close() {}

  private String run(Namespaces own, Launch launch) throws IOException {
    own.mountTmpfs(files.stage());
    Folders.ensure(bundle.folder(), 0711);
    launch.disk().mount(Files.createDirectory(bundle.rootfs()), own);
    // The gofer makes its mount points on the host's side, where they must stay off the disk.
    Path points = bundle.rootfs().resolve("run/cubby");
    own.mountTmpfs(points);
    Folders.setOwner(points, firstHostId, firstHostId);
    own.bindProgram(files.guest(), Files.createFile(bundle.guest()));
    own.bindFolder(files.door(launch.name()), Files.createDirectory(bundle.door()));
    own.bindFolder(files.limits(launch.name()), Files.createDirectory(bundle.limits()));
    Files.write(bundle.config(), config.render(launch.token()));

    // runsc could enter the cgroup itself, but would take the limits of a start for the lasting.
    return Program.SH.run(
        launch.cgroup().scriptToRun(Program.RUNSC, arguments(launch.name())), "", deadline);
  }

  private List<String> arguments(String name) {
    return List.of(
        "--root=" + bundle.state(),
        "--ignore-cgroups",
        // Writes go straight to the disk, where snapshots find them.
        "--overlay2=none",
        "--network=none",
        // For the guest's socket and the gateway's. No other of the host's is in its mounts.
        "--host-uds=all",
        // The guest sets its redirects through a raw socket, then drops the capability for those.
        "--net-raw",
        "run",
        "--detach",
        "--bundle=" + bundle.folder(),
        name);
  }

  private static @Nullable FileTime installed() {
    try {
      return Files.getLastModifiedTime(Program.RUNSC.path());
    } catch (IOException missing) {
      return null;
    }
  }

  private static boolean answers(Path socket) throws IOException {
    try (SocketChannel _ = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      return true;
    } catch (SocketException notYet) {
      return false;
    }
  }

  /** It and gVisor's kernel each exit when the other does. */
  private static int gofer(Cgroup cgroup) throws IOException {
    for (int pid : cgroup.members()) {
      try {
        String line = Files.readString(Path.of("/proc/%d/cmdline".formatted(pid)), ISO_8859_1);
        if (line.startsWith("runsc-gofer\0")) {
          return pid;
        }
      } catch (NoSuchFileException gone) {
        // One of runsc's short-lived helpers.
      }
    }
    throw new IOException("runsc left no gofer");
  }
}
