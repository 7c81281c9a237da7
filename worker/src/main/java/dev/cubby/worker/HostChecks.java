package dev.cubby.worker;

import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.cgroup.Enforcement;
import dev.cubby.worker.disk.Drivers;
import dev.cubby.worker.disk.Overlay;
import dev.cubby.worker.linux.Btrfs;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.Program;
import dev.cubby.worker.linux.UserNamespace;
import dev.cubby.worker.linux.VersionNumbers;
import dev.cubby.worker.network.SandboxNetwork;
import dev.cubby.worker.oci.Crun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Finds what this machine lacks for running sandboxes, and what it cannot enforce. Where it can, a
 * check tries the real thing and removes it again.
 */
public final class HostChecks {
  private static final long GIB = 1L << 30;
  private static final long ENOUGH_FREE_BYTES = 5 * GIB;
  private static final int ENOUGH_INOTIFY_INSTANCES = 512;
  private static final String STOCK_KERNEL =
      "Boot the stock kernel of Debian 12 or Ubuntu 22.04, or a later one.";

  /** Returns the detail of a success, or throws that of a failure. */
  private interface Trial {
    String run() throws IOException;
  }

  private final List<Finding> findings = new ArrayList<>();

  private HostChecks() {}

  /** Checks this machine for a data directory, which need not exist yet. */
  public static List<Finding> run(Path data) {
    Path existing = data.toAbsolutePath();
    while (!Files.isDirectory(existing)) {
      existing = Objects.requireNonNull(existing.getParent());
    }
    HostChecks checks = new HostChecks();
    checks.checkAll(existing);
    return List.copyOf(checks.findings);
  }

  private void checkAll(Path data) {
    if (!require("system", "Use Debian 12, Ubuntu 22.04 or later.", HostChecks::system)) {
      return;
    }
    boolean root = require("root", "Run this with sudo.", HostChecks::root);
    boolean nft = require(Program.NFT);
    boolean ip = require(Program.IP);
    if (require(Program.RUNC)) {
      require("runc version", "Install runc 1.1 or later.", HostChecks::runcVersion);
    }
    if (!UserNamespace.isNested()) {
      advise("crun", "Install crun 1.8 or later.", HostChecks::crun);
    }
    require(
        "user namespaces",
        "Run: sysctl user.max_user_namespaces=65536",
        HostChecks::userNamespaces);
    require("seccomp", STOCK_KERNEL, HostChecks::seccomp);
    if (root) {
      if (nft && ip) {
        require(
            "network rules",
            "Run: modprobe -a veth nft_chain_nat nft_redir nft_reject_ipv4. In a container, run"
                + " Cubby privileged.",
            HostChecks::network);
      }
      require(
          "overlay",
          "Put the data directory (--data) on a local ext4, XFS or btrfs file system. Without root,"
              + " use Linux 5.11 or later. In a container, use a volume and run Cubby privileged.",
          () -> overlay(data));
      checkCgroups();
      checkBtrfs();
      findings.addAll(IsolationChecks.run());
    }
    advise("free space", "Free some, or choose another place with --data.", () -> space(data));
    advise("inotify", "Run: sysctl fs.inotify.max_user_instances=1024", HostChecks::inotify);
  }

  /** What this machine could do. Which driver an installation uses is for its worker to say. */
  private void checkBtrfs() {
    Drivers.Obstacle obstacle = Drivers.obstacleToBtrfs().orElse(null);
    findings.add(
        obstacle == null
            ? Finding.ok("btrfs", "Snapshots can be instant.")
            : Finding.warning(
                "btrfs", obstacle.why() + " Snapshots will be copies.", obstacle.remedy()));
    advise(
        "disk quota",
        "Use the btrfs driver on Linux 6.7 or later, or lower sandbox.disk-poll.",
        () ->
            expect(
                obstacle == null && Btrfs.hasSimpleQuotas(),
                "The btrfs driver can enforce it on every write.",
                "Disks are measured at intervals, so a fast writer can pass its limit in"
                    + " between."));
  }

  private void checkCgroups() {
    Enforcement can;
    try {
      can = CgroupParent.enforcement();
    } catch (IOException e) {
      findings.add(
          Finding.failed(
              "cgroups",
              "Could not make one: " + e.getMessage(),
              "Mount /sys/fs/cgroup writable. In a container, run Cubby privileged."));
      return;
    }
    if (can.version() == 0) {
      findings.add(
          Finding.warning(
              "cgroups",
              "None is delegated to you, so CPU, memory and process limits are not enforced, and"
                  + " sandboxes cannot be frozen. One sandbox can stall the machine.",
              "Start Cubby from a login of your own, over SSH or on the desktop, on a machine with"
                  + " systemd and cgroup v2. Or run it with sudo."));
      return;
    }
    findings.add(Finding.ok("cgroups", "Version " + can.version() + "."));
    checkController("cpu", can.cpu(), "One sandbox can use every CPU.");
    checkController("memory", can.memory(), "One sandbox can use all of the machine's memory.");
    checkController("pids", can.pids(), "A fork bomb in a sandbox can stall the machine.");
    advise(
        "freezing",
        "Mount the freezer cgroup controller, or delegate it to Cubby.",
        () ->
            expect(can.freezer(), "Idle sandboxes can be frozen.", "Sandboxes cannot be frozen."));
    advise("swap limit", "Boot with swapaccount=1, or turn swap off.", () -> swap(can));
  }

  private void checkController(String name, boolean present, String otherwise) {
    advise(
        name + " limit",
        UserNamespace.isNested()
            ? "Run: sudo systemctl edit user@.service, and set Delegate=cpu memory pids under"
                + " [Service]. Then log in again."
            : "Enable the %s cgroup controller: boot with cgroup_enable=%s, or delegate it to Cubby."
                .formatted(name, name),
        () -> expect(present, "Enforced.", "Not enforced. " + otherwise));
  }

  private boolean require(Program program) {
    return require(
        program.command(),
        "Run: apt-get install " + program.debianPackage(),
        () -> program.path().toString());
  }

  private boolean require(String name, String remedy, Trial trial) {
    return check(name, Finding.Level.FAILED, remedy, trial);
  }

  private void advise(String name, String remedy, Trial trial) {
    check(name, Finding.Level.WARNING, remedy, trial);
  }

  private boolean check(String name, Finding.Level otherwise, String remedy, Trial trial) {
    try {
      findings.add(Finding.ok(name, trial.run()));
      return true;
    } catch (IOException e) {
      findings.add(new Finding(name, otherwise, String.valueOf(e.getMessage()), remedy));
      return false;
    }
  }

  private static String system() throws IOException {
    String name = System.getProperty("os.name");
    String version = System.getProperty("os.version");
    String architecture = System.getProperty("os.arch");
    String found = "%s %s on %s.".formatted(name, version, architecture);
    return expect(
        name.equals("Linux")
            && VersionNumbers.isAtLeast(version, 5, 10)
            && Set.of("amd64", "aarch64").contains(architecture)
            && Program.isSupported(),
        found,
        found + " Cubby needs Linux 5.10 and glibc 2.34 or later, on amd64 or aarch64.");
  }

  private static String root() throws IOException {
    return expect(
        Kernel.isRoot(),
        UserNamespace.isNested() ? "Running without it, in a user namespace." : "Running as root.",
        "The worker needs root, and so do the checks of network rules, overlay and cgroups.");
  }

  private static String runcVersion() throws IOException {
    String version = Program.RUNC.version();
    return expect(VersionNumbers.isAtLeast(version, 1, 1), version, version + " is too old.");
  }

  private static String crun() throws IOException {
    return Crun.usable()
        .orElseThrow(() -> new IOException("Without it runc starts containers, and takes longer."));
  }

  private static String userNamespaces() throws IOException {
    long most = Kernel.sysctl("user.max_user_namespaces").orElse(0);
    return expect(most > 0, "Up to %d.".formatted(most), "The kernel allows none.");
  }

  private static String seccomp() throws IOException {
    return expect(
        Files.exists(Kernel.sysctlFile("kernel.seccomp.actions_avail")),
        "The kernel filters system calls.",
        "The kernel cannot filter system calls.");
  }

  private static String network() throws IOException {
    SandboxNetwork.create(0).close();
    return "A network namespace takes a sandbox's links and rules.";
  }

  private static String overlay(Path data) throws IOException {
    Path trial = Files.createTempDirectory(data, ".overlay-trial-");
    try {
      Path lower = trial.resolve("lower");
      Files.createDirectories(lower.resolve("before"));
      Path root = Files.createDirectory(trial.resolve("root"));
      Overlay overlay =
          new Overlay(
              List.of(lower),
              Files.createDirectory(trial.resolve("upper")),
              Files.createDirectory(trial.resolve("work")));
      return Namespaces.apart(own -> {
        overlay.mount(root, own);
        // The kernel also mounts where it lacks the extended attributes that this needs.
        Files.delete(root.resolve("before"));
        Files.createDirectory(root.resolve("before"));
        return "Works in " + data + ".";
      });
    } finally {
      Folders.delete(trial);
    }
  }

  private static String swap(Enforcement can) throws IOException {
    if (can.swap()) {
      return "Enforced: sandboxes get no swap beyond their memory limit.";
    }
    return expect(
        Kernel.field(Path.of("/proc/meminfo"), "SwapTotal:") == 0,
        "The machine has no swap.",
        "Not enforced. A sandbox can pass its memory limit by swapping.");
  }

  private static String space(Path data) throws IOException {
    long free = data.toFile().getUsableSpace();
    String detail = "%d GiB in %s.".formatted(free / GIB, data);
    return expect(free >= ENOUGH_FREE_BYTES, detail, "Only " + detail);
  }

  private static String inotify() throws IOException {
    long instances = Kernel.inotifyLimit("instances");
    String detail =
        "Cubby's user and all sandboxes share %d instances; one sandbox can take a quarter."
            .formatted(instances);
    return expect(instances >= ENOUGH_INOTIFY_INSTANCES, detail, detail);
  }

  private static String expect(boolean holds, String success, String failure) throws IOException {
    if (!holds) {
      throw new IOException(failure);
    }
    return success;
  }
}
