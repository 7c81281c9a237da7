package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.runtime.Machine;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.OwnedSandbox;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Short by default. {@code scripts/soak} runs it at full length. */
@Tag("root")
@Timeout(value = 12, unit = TimeUnit.HOURS)
class SoakTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int CLIENTS = Integer.getInteger("soak.clients", 4);
  private static final int DESKTOPS = Integer.getInteger("soak.desktops", 0);
  private static final int KILLS = Integer.getInteger("soak.kills", 4);
  private static final int SANDBOXES = Integer.getInteger("soak.sandboxes", 2000);

  private static final Map<String, String> SETTINGS =
      Map.of(
          "capacity.overcommit", "100", "storage.collect-interval", "1s", "disk.reserve", "64 MiB");

  @Test
  void nothingAcknowledgedIsLostNoCommandRunsTwiceAndNothingIsOrphaned(@TempDir Path registered)
      throws Exception {
    System.out.println("The soak's seed is " + SEED);
    try (TestInstallation cubby = TestInstallation.start(SETTINGS);
        TestRegistry registry = TestRegistry.open(registered)) {
      if (DESKTOPS > 0) {
        cubby.client().sandbox(ScreenFixture.ready(cubby, SoakClient.desktop())).stop();
      }
      List<String> builtIn = ImageFixture.unpacked(cubby);
      try (SoakFaults faults = new SoakFaults(cubby)) {
        work(cubby, faults, registry);
        assertThat(Stream.of(cubby.output().split("ERROR server Fault ", -1)).skip(1))
            .map(fault -> fault.lines().filter(line -> !line.startsWith("\t")).limit(3).toList())
            .as("the server's faults, each with its first cause")
            .isEmpty();
        assertNothingIsOrphaned(cubby);
        await()
            .atMost(SandboxFixture.PATIENCE)
            .untilAsserted(
                () -> assertThat(ImageFixture.unpacked(cubby)).hasSameElementsAs(builtIn));
      }
    }
  }

  @Test
  @Tag("slow")
  void heapDescriptorsAndDiskUseStayFlat() throws Exception {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.putAll(Map.of("history.keep", "1s", "audit.keep", "1s", "sandbox.disk", "64 MiB"));
    try (TestInstallation cubby = TestInstallation.start(settings)) {
      churn(cubby.client(), SANDBOXES / 4);
      Map<String, Long> early = footprint(cubby);

      churn(cubby.client(), SANDBOXES - SANDBOXES / 4);

      // btrfs frees what was deleted some time later.
      await()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofSeconds(10))
          .untilAsserted(() -> {
            Map<String, Long> late = footprint(cubby);
            System.out.printf(
                "After %,d sandboxes: %s%nAfter %,d: %s%n", SANDBOXES / 4, early, SANDBOXES, late);
            assertThat(late)
                .allSatisfy((what, amount) ->
                    assertThat(amount).as(what).isLessThanOrEqualTo(early.get(what) * 11 / 10 + 3));
          });
    }
  }

  private static void work(TestInstallation cubby, SoakFaults faults, TestRegistry registry)
      throws Exception {
    AtomicBoolean faulty = new AtomicBoolean(true);
    try (FlakyProxy proxy = new FlakyProxy(cubby.port());
        CubbyClient through = CubbyClient.create(proxy.url(), cubby.key(), Duration.ZERO);
        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<Integer>> clients =
          IntStream.range(0, CLIENTS)
              .mapToObj(number ->
                  new SoakClient(
                      new SoakFronts(through, proxy.url(), cubby.key()),
                      registry,
                      number,
                      SEED,
                      number < DESKTOPS))
              .map(client ->
                  threads.submit(() -> {
                    int operations = client.work(faulty::get);
                    client.checkAllAndDelete();
                    return operations;
                  }))
              .toList();
      try {
        Random random = new Random(SEED);
        // A client that ends early has found something.
        for (int kill = 0; kill < KILLS && clients.stream().noneMatch(Future::isDone); kill++) {
          faults.strike(kill, proxy, random, Duration.ofSeconds(KILLS > 10 ? 15 : 2));
        }
      } finally {
        faulty.set(false);
      }
      int operations = 0;
      for (Future<Integer> client : clients) {
        operations += client.get();
      }

      System.out.printf(
          "%d clients did %,d operations through %d kills.%n", CLIENTS, operations, KILLS);
      assertThat(operations).isGreaterThan(KILLS);
    }
  }

  /**
   * What a call with a lost answer made is no orphan, as long as it is listed and can be deleted.
   */
  private static void assertNothingIsOrphaned(TestInstallation cubby) {
    CubbyClient client = cubby.client();
    Machine machine = WorkerClient.of(cubby.installation());
    assertThat(client.list(false, null).sandboxes()).isEmpty();
    await()
        .atMost(SandboxFixture.PATIENCE)
        .untilAsserted(() -> {
          client.snapshots().list().forEach(snapshot -> client.snapshots().delete(snapshot.id()));
          client
              .artifacts()
              .list(null, null)
              .artifacts()
              .forEach(artifact -> client.artifacts().delete(artifact.id()));
          client.images().list().images().stream()
              .map(ImageInfo::name)
              .filter(name -> name.contains("word-"))
              .forEach(client.images()::delete);
          client.clearBuildCache();
          assertThat(machine.runtime().running()).as("sandboxes").isEmpty();
          assertThat(machine.disks().list()).as("disks").isEmpty();
          assertThat(machine.snapshots().list()).as("snapshots").isEmpty();
          assertThat(cubby.data().resolve("server/blobs").toFile().list())
              .containsExactly("drafts");
        });
  }

  private static void churn(CubbyClient cubby, int count) throws Exception {
    Callable<ExecResult> one =
        () -> {
          try (OwnedSandbox sandbox =
              cubby.open(StartRequest.builder().size(0.5).checkpoints(true).build())) {
            return SandboxFixture.succeeded(sandbox.exec("seq 1000 | tee file"));
          }
        };
    try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
      for (Future<ExecResult> done : threads.invokeAll(Collections.nCopies(count, one))) {
        done.get();
      }
    }
  }

  /** Once all that ended has been forgotten. Sizes are in MiB. */
  private static Map<String, Long> footprint(TestInstallation cubby) throws IOException {
    await()
        .atMost(Duration.ofMinutes(15))
        .until(() -> cubby.client().list(true, null).sandboxes().isEmpty());
    assertNothingIsOrphaned(cubby);
    Map<String, Long> amounts = new TreeMap<>();
    for (TestInstallation.Part part :
        List.of(TestInstallation.Part.SERVER, TestInstallation.Part.WORKER)) {
      String pid = Long.toString(cubby.pid(part));
      String histogram =
          Outcome.of(System.getProperty("java.home") + "/bin/jcmd", pid, "GC.class_histogram")
              .succeeded()
              .stdout()
              .strip();
      amounts.put(
          Json.name(part) + " heap",
          Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) >> 20);
      amounts.put(
          Json.name(part) + " descriptors",
          (long) Folders.names(Path.of("/proc", pid, "fd")).size());
    }
    // SQLite's log has a limit of its own, and reaches it by chance.
    String[] server = {
      "du", "-sm", "--exclude=cubby.db-wal", cubby.data().resolve("server").toString()
    };
    amounts.put(
        "server folder",
        Long.parseLong(Outcome.of(server).succeeded().stdout().split("\t", -1)[0]));
    // Its free space also falls by whole chunks that btrfs merely sets aside.
    String pool = cubby.data().resolve("worker/pool.btrfs").toString();
    String described =
        Outcome.of("btrfs", "inspect-internal", "dump-super", pool).succeeded().stdout();
    amounts.put(
        "pool",
        Long.parseLong(described.replaceFirst("(?s).*?\\nbytes_used\\s+(\\d+).*", "$1")) >> 20);
    return amounts;
  }
}
