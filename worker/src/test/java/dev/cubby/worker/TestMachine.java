package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.image.BuiltIn;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.image.Kit;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.UserNamespace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A real installation with the slim image, shared by all tests as unpacking takes seconds. After
 * each test it is torn down, and must have left nothing on the machine.
 */
final class TestMachine implements BeforeEachCallback, AfterEachCallback {
  static final Limits ROOMY = new Limits(1, 512L << 20, 256, 1L << 30);

  private final List<Worker> workers = new ArrayList<>();
  private final String driver;
  private final Isolation isolation;
  private Home home;

  TestMachine() {
    this("auto");
  }

  /** A machine whose workers keep disks with one driver: "btrfs" or "directory". */
  TestMachine(String driver) {
    this(driver, Isolation.CONTAINER);
  }

  /** And whose {@link #spec} asks for one level of isolation. */
  TestMachine(String driver, Isolation isolation) {
    this.driver = driver;
    this.isolation = isolation;
  }

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60));
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    home =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(Home.class, _ -> new Home(), Home.class);
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    workers.forEach(Worker::close);
    Teardown.run(installation());
    for (String name : List.of("disks", "snapshots", "pool.btrfs", "driver")) {
      Folders.delete(installation().workerData().resolve(name));
    }
    assertNoContainers();
    assertThat(loopDevices()).isEmpty();
    assertThat(cgroups()).isEmpty();
    assertThat(Folders.names(installation().run())).containsExactly("shared");
  }

  Installation installation() {
    return home.installation;
  }

  ImageDigest slim() {
    return home.slim;
  }

  SandboxSpec spec() {
    return spec(ROOMY);
  }

  SandboxSpec spec(Limits limits) {
    return new SandboxSpec(SandboxId.random(), 1, DiskId.random(), slim(), limits, isolation);
  }

  /** A worker in this JVM, with no pool unless the settings ask for one. */
  Worker startWorker(Map<String, String> settings) throws IOException {
    return startWorker(installation(), settings);
  }

  /** The same, for this machine's installation with another data directory. */
  Worker startWorker(Installation installation, Map<String, String> settings) throws IOException {
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "pool.size",
                "0",
                "disk.driver",
                driver,
                "sandbox.image",
                "slim",
                "microvm.accelerator",
                "emulation"));
    all.putAll(settings);
    Worker worker = new Worker(installation, new Settings(all));
    workers.add(worker);
    if (isolation == Isolation.MICROVM) {
      Kit kit = new Kit(installation, new Settings(all));
      await()
          .ignoreException(NotYet.class)
          .atMost(Duration.ofMinutes(10))
          .until(kit::root, Files::exists);
    }
    return worker;
  }

  Worker startWorker() throws IOException {
    return startWorker(Map.of());
  }

  void assertNoContainers() throws IOException {
    eventually().untilAsserted(() -> assertThat(processes()).isEmpty());
    assertThat(cgroups()).allMatch(cgroup -> cgroup.endsWith("cubby-" + installation().id()));
    assertThat(Folders.names(installation().run().resolve("containers"))).isEmpty();
    assertThat(Files.readString(Path.of("/proc/self/mountinfo")))
        .doesNotContain(installation().id());
  }

  /** The live processes of all sandboxes and pool members. */
  List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses().filter(this::isInSandbox).toList();
  }

  /** The guests, once runc has handed over to them. For one on gVisor, its kernel stands in. */
  List<ProcessHandle> guests() {
    return processes().stream()
        .filter(process ->
            process.info().command().orElse("").endsWith("guest")
                || List.of(process.info().arguments().orElse(new String[0])).contains("boot"))
        .toList();
  }

  List<Path> cgroups() throws IOException {
    // Other tests' cgroups come and go, which find tolerates.
    Process find =
        new ProcessBuilder(
                "find", "/sys/fs/cgroup", "-type", "d", "-path", "*" + installation().id() + "*")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (Stream<String> lines = find.inputReader().lines()) {
      return lines.map(Path::of).toList();
    }
  }

  /** For each loop device that holds this installation's pool, "1" if it has direct I/O. */
  List<String> loopDevices() throws IOException {
    Process losetup = new ProcessBuilder("losetup", "--list", "--output", "DIO,BACK-FILE").start();
    try (Stream<String> lines = losetup.inputReader().lines()) {
      return lines
          .filter(line -> line.contains(home.privateFolder.toString()))
          .map(line -> line.strip().substring(0, 1))
          .toList();
    }
  }

  private boolean isInSandbox(ProcessHandle process) {
    try {
      String status = Files.readString(Path.of("/proc/%d/status".formatted(process.pid())));
      long uid = Long.parseLong(status.split("\nUid:\t", 2)[1].split("\t", 2)[0]);
      // In a user namespace all other users are shown as 65534, and this link is closed.
      Files.readSymbolicLink(Path.of("/proc/%d/ns/user".formatted(process.pid())));
      return uid >= installation().firstHostId()
          && uid < installation().serverId()
          && !status.contains("\nState:\tZ");
    } catch (IOException gone) {
      return false;
    }
  }

  private static final class Home implements AutoCloseable {
    final Path privateFolder;
    final Installation installation;
    final ImageDigest slim;

    Home() {
      try {
        String id = Ids.randomText(10);
        // Above the ids that real installations get, and different for builds that run at once.
        int firstHostId =
            UserNamespace.isNested()
                ? 1
                : 0x7100_0000 + new SecureRandom().nextInt(1000) * 0x2_0000;
        Path run = Path.of(UserNamespace.isNested() ? "/run/lock" : "/run/cubby", id);
        privateFolder = Files.createTempDirectory(Path.of("/var/tmp"), "cubby-test-");
        Path data = Files.createDirectory(privateFolder.resolve("a b,c:d\\e"));
        installation = new Installation(data, run, id, firstHostId);
        Files.createDirectories(installation.gatewaySocket().getParent());
        slim = BuiltIn.SLIM.ensure(new ImageStore(installation), System.out::println).digest();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      Folders.delete(installation.run());
      Folders.delete(privateFolder);
    }
  }
}
