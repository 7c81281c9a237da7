package dev.cubby.acceptance;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures what sandboxes cost the database and the API server, and prints Markdown. */
public final class ClusterCosts {
  private static final int SANDBOXES = 50;
  private static final int COMMANDS = 1000;
  private static final int AT_ONCE = 4;
  private static final int TIMED = 15;
  private static final Duration IDLE = Duration.ofSeconds(45);
  private static final Pattern REQUESTS =
      Pattern.compile(
          "(?m)^apiserver_request_total\\{.*resource=\"(?:pods|events)\".*verb=\"(\\w+)\".*}"
              + " (\\S+)$");

  private final ChartInstallation cubby;
  private final List<CubbyClient> replicas;

  /** What has been used so far: statements, rows, their milliseconds, WAL bytes, API requests. */
  private record Meter(List<Double> counts) {
    Meter minus(Meter other, double times) {
      return new Meter(
          IntStream.range(0, counts.size())
              .mapToObj(at -> counts.get(at) - times * other.counts.get(at))
              .toList());
    }

    String row(String title, double each) {
      return counts.stream()
          .map(count -> "%,.2f".formatted(count / each))
          .collect(Collectors.joining(" | ", "| " + title + " | ", " |"));
    }
  }

  private record Spent(Meter meter, double seconds) {}

  private ClusterCosts(ChartInstallation cubby) {
    this.cubby = cubby;
    this.replicas = cubby.replicas().stream().map(ChartInstallation.Replica::client).toList();
  }

  public static void main(String[] arguments) {
    try (ChartInstallation cubby =
        ChartInstallation.install(Map.of("size.memory", "128 MiB", "size.cpus", "0.5"), Map.of())) {
      ClusterCosts costs = new ClusterCosts(cubby);
      costs.latencies();
      costs.costs();
    }
  }

  private void latencies() {
    Map<String, List<Double>> millis = new LinkedHashMap<>();
    BiConsumer<String, Runnable> time =
        (title, action) -> {
          long began = System.nanoTime();
          action.run();
          millis
              .computeIfAbsent(title, _ -> new ArrayList<>())
              .add((System.nanoTime() - began) / 1e6);
        };
    CubbyClient client = replicas.getFirst();
    for (int round = 0; round < TIMED; round++) {
      awaitPool();
      time.accept("Start to first output, from the pool", () -> firstOutput(client, "warm", 1));
      awaitPool();
      time.accept("Start to first output, with a new pod", () -> firstOutput(client, "cold", 0.5));
      SandboxClient sandbox = client.sandbox("warm");
      for (int command = 0; command < 20; command++) {
        time.accept("Run a command", () -> sandbox.exec("echo hi"));
      }
      ClusterFixture.run(sandbox, "head -c 50M /dev/urandom | split -b 10K -a 3");
      time.accept("Save 50 MiB in 5,120 files", sandbox::save);
      sandbox.park();
      awaitPool();
      time.accept(
          "Wake with those files, from the pool", () -> ClusterFixture.run(sandbox, "echo hi"));
      sandbox.stop();
      client.sandbox("cold").stop();
    }
    double pollMillis = diskPollMillis(start(client, "busy", 0.5));
    System.out.printf("One poll of a disk takes %.0f ms of CPU.%n%n", pollMillis);
    System.out.println("| Median | ms |\n|---|--:|");
    millis.forEach((title, times) ->
        System.out.printf(
            "| %s | %,.0f |%n", title, times.stream().sorted().toList().get(times.size() / 2)));
  }

  /** The guest's helpers walk the root, and their time is added to that of its ended children. */
  private static double diskPollMillis(SandboxClient sandbox) {
    String script =
        """
        ticks() { set -- $(cat /proc/1/stat); echo $((${16} + ${17})); }
        next() { last=$(ticks); while [ $(ticks) = $last ]; do sleep 1; done; }
        next; first=$(ticks); next; next; echo $((($(ticks) - first) * 1000 / $(getconf CLK_TCK) / 2))
        """;
    String millis =
        sandbox.exec(ExecRequest.shell(script).waitUpTo(SandboxFixture.PATIENCE).build()).stdout();
    sandbox.stop();
    return Double.parseDouble(millis);
  }

  private void costs() {
    cubby.query("CREATE EXTENSION pg_stat_statements");
    awaitPool();
    long emptyBytes = databaseBytes();
    Spent empty = spent(() -> LockSupport.parkNanos(IDLE.toNanos()));
    Spent starts =
        spent(() ->
            each(
                SANDBOXES,
                (client, at) ->
                    ClusterFixture.awaitStatus(start(client, "s" + at, 0.5), SandboxStatus.READY)));
    long storedBytes = databaseBytes() - emptyBytes;
    LockSupport.parkNanos(IDLE.toNanos() / 2); // Until each new disk has been measured.
    cubby.query("SELECT pg_stat_statements_reset()");
    Spent idle = spent(() -> LockSupport.parkNanos(IDLE.toNanos()));
    String dearest =
        cubby.query(
            "SELECT calls, rows, round(total_exec_time), left(regexp_replace(query, '\\s+', ' ',"
                + " 'g'), 110) FROM pg_stat_statements ORDER BY 3 DESC LIMIT 8");
    String pod =
        Json.MAPPER.writeValueAsString(
            cubby.podOf(replicas.getFirst().sandbox("s0").status().id()));
    Spent commands =
        spent(() ->
            each(COMMANDS, (client, at) -> client.sandbox("s" + at % AT_ONCE).exec("echo hi")));
    Spent stops = spent(() -> each(SANDBOXES, (client, at) -> client.sandbox("s" + at).stop()));

    System.out.println(
        """

        | | Statements | Rows | ms in PostgreSQL | WAL bytes | API requests |
        |---|--:|--:|--:|--:|--:|\
        """);
    System.out.println(
        empty.meter().row("Two replicas with no sandbox, each second", empty.seconds()));
    System.out.println(
        beyond(idle, empty)
            .row("1,000 idle sandboxes, each second", idle.seconds() * SANDBOXES / 1000));
    System.out.println(beyond(starts, empty).row("A start with a new pod", SANDBOXES));
    System.out.println(beyond(commands, idle).row("A command", COMMANDS));
    System.out.println(beyond(stops, empty).row("A stop", SANDBOXES));
    System.out.printf(
        "%n%d starts took %.0f s, and %d commands %.1f s. A sandbox takes %,d bytes of the"
            + " database, and its pod %,d as JSON.%n",
        SANDBOXES,
        starts.seconds(),
        COMMANDS,
        commands.seconds(),
        storedBytes / SANDBOXES,
        pod.length());
    System.out.printf(
        "%nThe dearest statements while idle, with calls, rows and ms:%n%n```%n%s%n```%n", dearest);
  }

  private static Meter beyond(Spent spent, Spent background) {
    return spent.meter().minus(background.meter(), spent.seconds() / background.seconds());
  }

  private Spent spent(Runnable work) {
    Meter before = read();
    long began = System.nanoTime();
    work.run();
    return new Spent(read().minus(before, 1), (System.nanoTime() - began) / 1e9);
  }

  private Meter read() {
    Stream<String> database =
        Stream.of(
            cubby
                .query(
                    """
                    SELECT COALESCE(SUM(calls), 0), COALESCE(SUM(rows), 0), COALESCE(SUM(total_exec_time), 0),
                      pg_current_wal_insert_lsn() - '0/0'
                    FROM pg_stat_statements WHERE query NOT LIKE '%pg_stat_statements%'
                    """)
                .split("\\|", -1));
    double requests =
        REQUESTS
            .matcher(cubby.kubectl("get", "--raw", "/metrics"))
            .results()
            .filter(line -> !line.group(1).equals("WATCH"))
            .mapToDouble(line -> Double.parseDouble(line.group(2)))
            .sum();
    return new Meter(Stream.concat(database.map(Double::valueOf), Stream.of(requests)).toList());
  }

  private long databaseBytes() {
    cubby.query("VACUUM FULL");
    return Long.parseLong(cubby.query("SELECT pg_database_size(current_database())"));
  }

  /** A few at a time, through both replicas. */
  private void each(int count, BiConsumer<CubbyClient, Integer> call) {
    try (ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE)) {
      IntStream.range(0, count)
          .mapToObj(at ->
              CompletableFuture.runAsync(() -> call.accept(replicas.get(at % 2), at), threads))
          .toList()
          .forEach(CompletableFuture::join);
    }
  }

  private void awaitPool() {
    SandboxFixture.patiently()
        .pollInterval(Duration.ofMillis(500))
        .until(() ->
            cubby
                    .inSandboxes("get", "pods", "-l", "!cubby.dev/sandbox")
                    .lines()
                    .filter(line -> line.contains("1/1"))
                    .count()
                == 2);
  }

  private static void firstOutput(CubbyClient client, String name, double size) {
    ClusterFixture.run(start(client, name, size), "echo hi");
  }

  private static SandboxClient start(CubbyClient client, String name, double size) {
    return client.sandbox(client.start(StartRequest.builder().name(name).size(size).build()).id());
  }
}
