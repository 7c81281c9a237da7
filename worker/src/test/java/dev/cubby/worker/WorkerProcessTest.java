package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.settings.Launch;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The worker as {@code cubby up} runs it, and what outlives it. */
final class WorkerProcessTest {
  @RegisterExtension final TestMachine machine = new TestMachine();
  private final List<Process> processes = new ArrayList<>();
  private Machine client;

  @BeforeEach
  void makeClient() {
    client = WorkerClient.of(machine.installation());
  }

  @AfterEach
  void endWorkers() throws InterruptedException {
    for (Process process : processes) {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  void sandboxesOutliveAKilledWorkerAndTheNextAdoptsThem() throws Exception {
    Process killed = serve(2);
    SandboxSpec spec = machine.spec();
    GuestAddress guest = client.runtime().start(spec);
    eventually().until(() -> machine.guests().size() == 3);
    new Shell(guest).run("sleep 600 >/dev/null 2>&1 &");

    killed.destroyForcibly().waitFor();

    assertThat(new Shell(guest).run("pgrep -cx sleep")).isEqualTo("1");
    assertThat(assertRefused(ErrorCode.UNAVAILABLE, client.runtime()::running).next())
        .contains("cubby doctor", "cubby up");

    machine.startWorker();
    assertThat(client.runtime().running()).containsExactly(spec.id());
    assertThat(client.runtime().start(spec)).isEqualTo(guest);
    assertRefused(ErrorCode.CONFLICT, () -> client.disks().delete(spec.disk()));
    client.runtime().stop(spec.id());
    machine.assertNoContainers();
  }

  @Test
  void startsThatAKillInterruptsAreAdoptedOrClearedAway() throws Exception {
    Process killed = serve(0);
    try (ExecutorService callers = Executors.newFixedThreadPool(4)) {
      for (int i = 0; i < 100; i++) {
        var _ = callers.submit(() -> client.runtime().start(machine.spec()));
      }
      eventually().until(() -> machine.guests().size() >= 2);
      killed.destroyForcibly().waitFor();
    }

    SandboxRuntime next = machine.startWorker().runtime();

    eventually().untilAsserted(() -> assertThat(machine.processes()).hasSameSizeAs(next.running()));
    next.running().forEach(next::stop);
    machine.assertNoContainers();
  }

  @Test
  void sigtermAndTheEndOfItsInputBothLeaveSandboxesRunning() throws Exception {
    Process first = serve(1);
    assertThat(client.images().list()).map(Image::digest).contains(machine.slim());
    Shell shell = new Shell(client.runtime().start(machine.spec()));
    first.toHandle().destroy();
    assertThat(first.waitFor()).isEqualTo(143);
    assertThat(machine.guests()).hasSize(1);

    Process second = serve(1);
    second.getOutputStream().close();
    assertThat(second.waitFor()).isZero();
    assertThat(shell.run("echo alive")).isEqualTo("alive");
  }

  @Test
  void aGuestIsOutOfReachOfTheWorkersTerminal() throws IOException {
    new Shell(machine.startWorker().runtime().start(machine.spec())).run("true");
    assertThat(machine.guests())
        .isNotEmpty()
        .allSatisfy(
            guest -> assertThat(session(guest)).isNotEqualTo(session(ProcessHandle.current())));
  }

  @Test
  void aGuestThatDiedMeanwhileIsNotAdopted() throws IOException {
    try (Worker worker = machine.startWorker()) {
      new Shell(worker.runtime().start(machine.spec())).run("true");
    }
    machine.guests().forEach(ProcessHandle::destroyForcibly);
    eventually().until(() -> machine.processes().isEmpty());

    assertThat(machine.startWorker().runtime().running()).isEmpty();
    machine.assertNoContainers();
  }

  @Test
  void aWorkerInAnotherCgroupUsesTheSameParent() throws Exception {
    SandboxSpec adopted = machine.spec();
    try (Worker worker = machine.startWorker()) {
      worker.runtime().start(adopted);
    }
    Path parent =
        machine.cgroups().stream()
            .filter(cgroup -> Files.exists(cgroup.resolve("pids.max")))
            .findFirst()
            .orElseThrow();
    Path elsewhere = Files.createTempDirectory(parent.getParent(), "cubby-elsewhere-");
    Path leaf = Files.createDirectory(elsewhere.resolve("leaf"));
    Process moved = spawn();
    try {
      Files.writeString(leaf.resolve("cgroup.procs"), Long.toString(moved.pid()));
      launch(moved, 0);
      client.runtime().start(machine.spec());
      assertThat(client.runtime().running()).hasSize(2).contains(adopted.id());
      assertThat(machine.cgroups()).noneMatch(cgroup -> cgroup.startsWith(elsewhere));
    } finally {
      moved.destroyForcibly().waitFor();
      eventually().ignoreExceptions().untilAsserted(() -> Files.delete(leaf));
      Files.delete(elsewhere);
    }
  }

  @Test
  void teardownWaitsItsTurnThenEndsEverythingButTheDisks() throws IOException {
    SandboxSpec spec = machine.spec();
    try (Worker worker = machine.startWorker()) {
      new Shell(worker.runtime().start(spec)).run("echo kept > /workspace/note");
      assertRefused(ErrorCode.CONFLICT, () -> Teardown.run(machine.installation()));
    }

    Teardown.run(machine.installation());
    Teardown.run(machine.installation());

    machine.assertNoContainers();
    assertThat(machine.cgroups()).isEmpty();
    assertThat(new Shell(machine.startWorker().runtime().start(spec)).run("cat /workspace/note"))
        .isEqualTo("kept");
  }

  private static String session(ProcessHandle process) throws IOException {
    String stat = Files.readString(Path.of("/proc/%d/stat".formatted(process.pid())));
    return stat.substring(stat.lastIndexOf(')')).split(" ", -1)[4];
  }

  private Process serve(int poolSize) throws IOException {
    Process process = spawn();
    launch(process, poolSize);
    return process;
  }

  private Process spawn() throws IOException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                WorkerMain.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(Path.of("target/worker.log").toFile()))
            .start();
    processes.add(process);
    return process;
  }

  private void launch(Process process, int poolSize) throws IOException {
    Map<String, String> settings =
        Map.of("pool.size", Integer.toString(poolSize), "sandbox.image", "slim");
    Launch launch = new Launch(machine.installation(), settings);
    Writer input = process.outputWriter();
    input.write(Json.MAPPER.writeValueAsString(launch) + "\n");
    input.flush();
    eventually()
        .failFast("The worker exited: see target/worker.log", () -> !process.isAlive())
        .ignoreException(CubbyException.class)
        .untilAsserted(client.runtime()::capacity);
  }
}
