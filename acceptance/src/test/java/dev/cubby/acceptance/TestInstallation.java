package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOSupplier;
import org.awaitility.core.ConditionTimeoutException;
import tools.jackson.databind.JsonNode;

/**
 * The real {@code ./cubby up}, on a temporary data directory and a free port. Closing it runs
 * {@code ./cubby down} and fails if anything is left. Most tests should use {@link
 * SharedInstallation} instead: one of their own costs several seconds. Under {@code
 * scripts/test-cluster} it is a {@link ChartInstallation}.
 */
sealed class TestInstallation implements AutoCloseable
    permits ChartInstallation, InstalledCopy, RootlessInstallation {
  /** The first start on a machine builds the image. */
  private static final Duration FIRST_START = Duration.ofMinutes(12);

  private static final Duration RESTART = Duration.ofMinutes(2);
  private static final String READY = "Cubby is ready";

  /** The processes of an installation. */
  enum Part {
    UP,
    SERVER,
    WORKER
  }

  private final Path scratch;
  private final Path data;
  private final Path log;
  private final int port;
  private final boolean namesImage;
  private final Consumer<ProcessBuilder> adjustment;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private Process up;
  private CubbyClient client;

  TestInstallation(Map<String, String> settings, Consumer<ProcessBuilder> adjustment)
      throws IOException {
    this.adjustment = adjustment;
    this.namesImage = settings.containsKey("sandbox.image");
    // Not /tmp, which is often in memory. The folder is private to root and the name has a space,
    // so that every test also shows that neither is in the server's way.
    scratch = Files.createTempDirectory(Path.of("/var/tmp"), "cubby-test-").toRealPath();
    data = Files.createDirectory(scratch.resolve("the data"));
    log = Files.createFile(scratch.resolve("up.log"));
    port = freePort();
    if (!settings.isEmpty()) {
      Files.write(
          data.resolve("cubby.conf"),
          settings.entrySet().stream().map(s -> s.getKey() + " = " + s.getValue()).toList());
    }
  }

  /** Returns once sandboxes can start. The settings are by their keys in {@code cubby.conf}. */
  static TestInstallation start(Map<String, String> settings) {
    return ChartInstallation.isWanted()
        ? ChartInstallation.install(settings, Map.of())
        : start(settings, _ -> {});
  }

  /**
   * As {@link #start(Map)}, with a change to each {@code up}: more flags, variables, or a wrapper
   * such as {@code ip netns exec}, which must exec the rest of the command.
   */
  static TestInstallation start(Map<String, String> settings, Consumer<ProcessBuilder> adjustment) {
    return started(() -> new TestInstallation(settings, adjustment));
  }

  static <T extends TestInstallation> T started(IOSupplier<T> maker) {
    T installation;
    try {
      installation = maker.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      installation.up();
      return installation;
    } catch (RuntimeException | AssertionError e) {
      try (installation) {
        throw e;
      }
    }
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** With no trailing slash. */
  String url() {
    return "http://127.0.0.1:" + port;
  }

  int port() {
    return port;
  }

  /** The owner's API key. */
  String key() {
    return Outcome.text(data.resolve("owner.key")).strip();
  }

  /**
   * A client with the owner's key. It is this object's to close, and each {@link #up} renews it.
   */
  CubbyClient client() {
    return client;
  }

  /** Lets the server reach a port on this test's loopback, as one on this machine does anyway. */
  void forward(int port) {}

  /** Likewise, and returns the host by which it does. */
  String forward(TestRegistry registry) {
    return registry.host();
  }

  /** What the tests that Node runs need to know of it. */
  Map<String, String> variables() {
    return Map.of("TEST_URL", url(), "TEST_KEY", key());
  }

  /** The same, with more. */
  final Map<String, String> variables(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(variables());
    all.putAll(more);
    return all;
  }

  Path data() {
    return data;
  }

  Installation installation() {
    JsonNode recorded = Json.MAPPER.readTree(Outcome.text(data.resolve("installation.json")));
    String id = recorded.get("id").asString();
    Path run = recorded.has("subordinate") ? data.resolve("run") : Path.of("/run/cubby", id);
    return new Installation(data, run, id, recorded.get("firstHostId").asInt());
  }

  /** {@code ./cubby args}, as whoever runs this installation. */
  ProcessBuilder launcher(String... args) {
    return Launcher.command(args);
  }

  long pid(Part part) {
    Path file = installation().run().resolve(Json.name(part) + ".pid");
    return Long.parseLong(Outcome.text(file).strip());
  }

  /** All that every {@code up} so far has printed, the server's and worker's logs included. */
  String output() {
    return Outcome.text(log);
  }

  /** Runs {@code ./cubby args} against this installation. */
  Outcome run(String... args) {
    return Outcome.of(command(args));
  }

  /** The same, for a test that gives it input, variables or a working directory. */
  ProcessBuilder command(String... args) {
    ProcessBuilder command = launcher(args);
    command.environment().put("CUBBY_DATA", data.toString());
    return command;
  }

  /** Starts {@code ./cubby up}, again if it was stopped, and returns once sandboxes can start. */
  void up() {
    int earlier = output().length();
    ProcessBuilder command =
        launcher("up", "--data", data.toString(), "--port", Integer.toString(port));
    if (!namesImage) { // The default one takes long to unpack, and few tests need a screen.
      command.environment().put("CUBBY_SANDBOX_IMAGE", "slim");
    }
    adjustment.accept(command);
    try {
      up =
          command
              .redirectInput(Path.of("/dev/null").toFile())
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(log.toFile()))
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    awaitWhileUp(FIRST_START, () -> output().indexOf(READY, earlier) >= 0 && isHealthy());
    renewClient();
    awaitWhileUp(FIRST_START, () -> !isBuilding());
  }

  /** Sends SIGTERM to {@code up}, which leaves sandboxes running, and returns its exit code. */
  int terminate() {
    up.destroy();
    await().atMost(RESTART).until(() -> !up.isAlive());
    return up.exitValue();
  }

  /**
   * Runs {@code ./cubby down}, and fails if a process, mount, loop device, cgroup or run folder is
   * left.
   */
  void down() {
    run("down").succeeded();
    if (Files.exists(data.resolve("installation.json"))) {
      assertThat(Leftovers.of(installation())).as("left after cubby down").isEmpty();
    }
  }

  /** Sends SIGKILL and returns once the process has died. {@code up} restarts the other two. */
  void kill(Part part) {
    long pid = pid(part);
    signal("KILL", pid);
    await().atMost(RESTART).pollDelay(Duration.ZERO).until(() -> hasDied(pid));
  }

  /** Kills a part, and returns once it is back and sandboxes can start. */
  void restart(Part part) {
    if (part == Part.UP) {
      kill(part);
      up();
    } else {
      whileDead(part, () -> {});
    }
  }

  /**
   * Kills the server or the worker and keeps it dead, by pausing {@code up}, while {@code
   * meanwhile} runs. Returns once it is back and sandboxes can start.
   */
  void whileDead(Part part, Runnable meanwhile) {
    long dead = pid(part);
    signal("STOP", up.pid());
    try {
      kill(part);
      meanwhile.run();
    } finally {
      signal("CONT", up.pid());
    }
    awaitWhileUp(RESTART, () -> pid(part) != dead && isHealthy());
  }

  /** Stalls a part until the result is run, so that a test can act in the middle of its work. */
  Runnable pause(Part part) {
    long pid = pid(part);
    signal("STOP", pid);
    return () -> signal("CONT", pid);
  }

  /** Whether {@code /healthz} answers 200. */
  boolean isHealthy() {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url() + "/healthz"))
            .timeout(Duration.ofSeconds(10))
            .build();
    try {
      return http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() == 200;
    } catch (IOException _) {
      return false;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    closeClient();
    http.shutdownNow();
    try {
      down();
    } finally {
      if (up != null) {
        up.destroyForcibly();
      }
      keepLog(Outcome.text(log));
    }
    if (!Launcher.IS_ROOT) {
      run("down", "--delete-data", "--data", data.toString()).succeeded();
    }
    Outcome.of("rm", "-rf", "--one-file-system", scratch.toString()).succeeded();
  }

  private void awaitWhileUp(Duration limit, BooleanSupplier condition) {
    try {
      await().atMost(limit).until(() -> !up.isAlive() || condition.getAsBoolean());
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Cubby did not become ready:\n" + output(), e);
    }
    if (!up.isAlive()) {
      throw new AssertionError("cubby up exited with %d:%n%s".formatted(up.exitValue(), output()));
    }
  }

  final void renewClient() {
    closeClient();
    client = CubbyClient.create(url(), key(), Duration.ZERO); // Retries would hide failures.
  }

  final boolean isBuilding() {
    String notice = client.health().notice();
    assertThat(String.valueOf(notice)).as(this::output).doesNotContain("could not be built");
    return notice != null;
  }

  final void keepLog(String text) {
    Path logs = Launcher.CHECKOUT.resolve("acceptance/target/logs");
    try {
      Files.writeString(
          Files.createDirectories(logs).resolve(scratch.getFileName() + ".log"),
          text,
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void closeClient() {
    if (client != null) {
      client.close();
    }
  }

  private static void signal(String name, long pid) {
    Outcome.of("kill", "-" + name, Long.toString(pid)).succeeded();
  }

  /** A paused parent collects no zombie, and a process holds its sockets until its last thread. */
  private static boolean hasDied(long pid) {
    String state = Outcome.of("ps", "-o", "stat=,nlwp=", "-p", Long.toString(pid)).stdout().strip();
    return state.isEmpty() || state.matches("Z\\S* +1");
  }
}
