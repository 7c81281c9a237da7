package dev.cubby.worker.oci;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.VmGuest;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.disk.Disk;
import dev.cubby.worker.image.Kit;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.Program;
import dev.cubby.worker.network.TapNetwork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * Starts virtual machines. Each runs in a container like any sandbox's, so that whoever breaks out
 * of QEMU or virtiofsd is only where other sandboxes begin. That container's guest is the
 * <i>monitor</i>, through which the machine's own guest is reached.
 */
final class Qemu implements Engine {
  /** Of the container's users, the one as which the kit runs QEMU. */
  private static final int NOBODY = 65_534;

  private static final int HOST_TASKS = 512;

  private final int qemuId;
  private final Duration deadline;
  private final boolean emulated;
  private final RunFolder files;
  private final Capacity host;
  private final Kit kit;
  private final RuntimeCall runc;
  private final QemuConfig config;

  Qemu(Installation installation, RunFolder files, CgroupParent cgroups, Kit kit, Settings settings)
      throws IOException {
    this.qemuId = installation.firstHostId() + NOBODY;
    this.deadline = settings.get(Settings.START_TIMEOUT);
    this.emulated = QemuCheck.emulates(settings);
    this.files = files;
    this.host = cgroups.capacity();
    this.kit = kit;
    this.runc = new RuntimeCall(Program.RUNC, files, cgroups, settings);
    this.config = new QemuConfig(installation, settings, runc.bundle());
  }

  @Override
  public void requireUsable() {
    Obstacle obstacle =
        QemuCheck.obstacle().or(() -> emulated ? Optional.empty() : QemuCheck.kvm()).orElse(null);
    if (obstacle != null) {
      throw obstacle.refusal(Isolation.MICROVM);
    }
  }

  @Override
  public void awaitParts() throws IOException {
    kit.root();
  }

  @Override
  public int start(Launch launch) throws IOException {
    Limits limits = Objects.requireNonNull(launch.limits());
    launch.cgroup().limitMemory(cgroupMemoryBytes(limits));
    ObjectNode container = config.of(limits, VmShape.of(limits, host));
    Path root = kit.root();
    try (Descriptor network = TapNetwork.create(qemuId);
        Descriptor console = Descriptor.memoryFile()) {
      int pid =
          launch
              .disk()
              .apart(own -> {
                runc.stage(own, network);
                mount(own, root, launch.disk());
                return runc.run(own, launch, container, network, console);
              });
      awaitBoot(launch, console);
      return pid;
    }
  }

  @Override
  public long cgroupMemoryBytes(Limits limits) {
    return VmShape.of(limits, host).hostBytes(emulated);
  }

  /** The machine was told its limit as it booted. */
  @Override
  public long limitProcesses(String name, int processes) {
    return HOST_TASKS;
  }

  @Override
  public void close() {}

  private void mount(Namespaces own, Path root, Disk disk) throws IOException {
    Bundle bundle = runc.bundle();
    own.bindProgram(root, Files.createDirectory(bundle.rootfs()));
    disk.mountToShare(Files.createDirectory(bundle.disk()), own);
    own.mountTmpfsForDevices(Files.createDirectory(bundle.devices()));
    for (Path device : config.devices()) {
      own.copyDevice(device, bundle.device(device), qemuId);
    }
  }

  /** The monitor takes no request until the machine is up, and ends if that does. */
  private void awaitBoot(Launch launch, Descriptor console) throws IOException {
    GuestAddress address = files.address(launch.name(), launch.token());
    try {
      new VmGuest(address, deadline).usage();
    } catch (CubbyException e) {
      throw new IOException("The virtual machine did not boot: " + console.head(), e);
    }
  }
}
