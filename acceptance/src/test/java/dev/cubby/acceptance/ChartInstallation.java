package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.Ids;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The Helm chart with two replicas, in the cluster of {@code scripts/cluster}, on a database and a
 * folder of the bucket of its own. Its URL leads to a node port, so each connection may reach
 * either replica. What a {@link TestInstallation} does to a machine's processes has no meaning
 * here.
 */
final class ChartInstallation extends TestInstallation {
  /** The name by which servers and sandboxes reach what a test has {@link #forward forwarded}. */
  private static final String TESTER = "tester.test";

  private static final int REGISTRY_PORT = 5000;
  private static final Duration INSTALL = Duration.ofMinutes(5);

  private final String namespace = "t" + Ids.randomText(8);
  private final Map<String, Object> values = new HashMap<>();
  private final List<Process> relays = new ArrayList<>();
  private final List<CubbyClient> clients = new ArrayList<>();
  private String key;

  ChartInstallation(Map<String, String> settings, Map<String, Object> ownValues)
      throws IOException {
    super(Map.of(), _ -> {});
    Map<String, String> all =
        new HashMap<>(
            Map.of(
                "sandbox.image",
                "slim",
                "image.default-registry",
                "none",
                "pool.size",
                "2",
                "image.private-registries",
                "http://%s:%d".formatted(TESTER, REGISTRY_PORT),
                "kubernetes.node-grace",
                "5s"));
    all.putAll(settings);
    all.remove("server.heap");
    values.put("previewDomain", requireNonNullElse(all.remove("preview.domain"), ""));
    values.put("settings", all);
    values.put(
        "image", Map.of("repository", "localhost/cubby", "tag", "test", "pullPolicy", "Never"));
    values.put("publicUrl", url());
    values.put("postgres", Map.of("url", databaseUrl()));
    values.put(
        "s3",
        Map.of(
            "bucket", variable("TEST_S3_BUCKET") + "/" + namespace,
            "endpoint", variable("TEST_S3_ENDPOINT"),
            "accessKey", variable("TEST_S3_ACCESS_KEY"),
            "secretKey", variable("TEST_S3_SECRET_KEY")));
    values.put("service", Map.of("type", "NodePort"));
    values.put(
        "resources",
        Map.of(
            "requests", Map.of("cpu", "100m", "memory", "1Gi"), "limits", Map.of("memory", "1Gi")));
    shareMirrors();
    values.putAll(ownValues);
  }

  static boolean isWanted() {
    return System.getenv("TEST_CLUSTER") != null;
  }

  /** Returns once sandboxes can start. {@code values} replace the chart's top-level ones. */
  static ChartInstallation install(Map<String, String> settings, Map<String, Object> values) {
    return started(() -> new ChartInstallation(settings, values));
  }

  @Override
  void up() {
    sql(variable("TEST_POSTGRES_URL"), "CREATE DATABASE " + namespace);
    upgrade(Map.of());
    String nodePort =
        kubectl("get", "service/cubby-web", "-o", "jsonpath={.spec.ports[0].nodePort}");
    relay("127.0.0.1", port(), variable("TEST_NODE_ADDRESSES").split(" ", -1)[0] + ":" + nodePort);
    key =
        new String(
            Base64.getDecoder()
                .decode(kubectl("get", "secret/cubby-keys", "-o", "jsonpath={.data.owner-key}")),
            UTF_8);
    await().atMost(INSTALL).until(this::isHealthy);
    renewClient();
    await().atMost(INSTALL).until(() -> !isBuilding());
  }

  /** Installs or upgrades the release, and returns once its replicas are ready. */
  void upgrade(Map<String, Object> changes) {
    values.putAll(changes);
    ProcessBuilder helm =
        new ProcessBuilder(
            "helm",
            "upgrade",
            "--install",
            "cubby",
            Launcher.CHECKOUT.resolve("chart").toString(),
            "--namespace",
            namespace,
            "--create-namespace",
            "--values",
            "-");
    Outcome.of(helm, Json.MAPPER.writeValueAsString(values)).succeeded();
    awaitReplicas();
  }

  void awaitReplicas() {
    await()
        .atMost(INSTALL)
        .pollInterval(Duration.ofMillis(500))
        .until(() -> {
          JsonNode deployment = json("get", "deployment/cubby");
          return deployment.at("/status/observedGeneration").asInt(0)
                  == deployment.at("/metadata/generation").asInt()
              && Stream.of("replicas", "updatedReplicas", "readyReplicas")
                  .allMatch(count -> deployment.at("/status/" + count).asInt(0) == 2)
              && replicas().size() == 2;
        });
  }

  /** One of the server's pods, with a client that reaches only that one. */
  record Replica(String pod, String node, String url, CubbyClient client) {}

  /** Those that have an address, dying ones included. */
  List<Replica> replicas() {
    return json("get", "pods")
        .get("items")
        .valueStream()
        .filter(pod -> pod.at("/status/podIP").isString())
        .map(pod -> {
          String url = "http://%s:7700".formatted(pod.at("/status/podIP").asString());
          CubbyClient client = key == null ? null : CubbyClient.create(url, key, Duration.ZERO);
          clients.add(client);
          return new Replica(
              pod.at("/metadata/name").asString(),
              pod.at("/spec/nodeName").asString(),
              url,
              client);
        })
        .toList();
  }

  /** The manifest and status of a sandbox's pod. */
  JsonNode podOf(String sandbox) {
    return await()
        .until(
            () ->
                Json.MAPPER
                    .readTree(
                        inSandboxes(
                            "get", "pods", "-l", "cubby.dev/sandbox=" + sandbox, "-o", "json"))
                    .at("/items/0"),
            JsonNode::isObject);
  }

  /** Runs kubectl in the release's namespace. */
  String kubectl(String... arguments) {
    return kubectlIn(namespace, arguments);
  }

  /** Runs kubectl in the sandboxes' namespace. */
  String inSandboxes(String... arguments) {
    return kubectlIn(namespace + "-sandboxes", arguments);
  }

  String namespace() {
    return namespace;
  }

  /** Runs a query on its database. */
  String query(String statement) {
    return sql(databaseUrl(), statement);
  }

  /** Ends the replicas' connections to their database, and refuses new ones for a while. */
  void whileDatabaseIsAway(Duration time) {
    String server = variable("TEST_POSTGRES_URL");
    sql(server, "ALTER DATABASE %s ALLOW_CONNECTIONS FALSE".formatted(namespace));
    try {
      sql(
          server,
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'"
              .formatted(namespace));
      await().pollDelay(time).atMost(time.multipliedBy(2)).until(() -> !isHealthy());
    } finally {
      sql(server, "ALTER DATABASE %s ALLOW_CONNECTIONS TRUE".formatted(namespace));
    }
  }

  /** Runs a command of {@code scripts/cluster}. */
  static void cluster(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(Launcher.CHECKOUT.resolve("scripts/cluster").toString());
    command.command().addAll(List.of(arguments));
    Outcome.of(command).succeeded();
  }

  @Override
  String key() {
    return key;
  }

  @Override
  void forward(int port) {
    relay(variable("TEST_CLUSTER_ADDRESS"), port, "127.0.0.1:" + port);
  }

  @Override
  String forward(TestRegistry registry) {
    relay(variable("TEST_CLUSTER_ADDRESS"), REGISTRY_PORT, registry.host());
    return TESTER + ":" + REGISTRY_PORT;
  }

  @Override
  Map<String, String> variables() {
    return Map.of(
        "TEST_URL", url(), "TEST_KEY", key, "TEST_NAMESPACE", namespace, "TEST_REPLICAS", "2");
  }

  static String testersName() {
    return TESTER;
  }

  @Override
  ProcessBuilder command(String... args) {
    ProcessBuilder command = Launcher.command(args);
    command.environment().putAll(Map.of("CUBBY_URL", url(), "CUBBY_API_KEY", key));
    return command;
  }

  @Override
  String output() {
    return Outcome.of(
            "kubectl",
            "--namespace",
            namespace,
            "logs",
            "--prefix",
            "--tail=-1",
            "--ignore-errors",
            "-l",
            "app.kubernetes.io/name=cubby")
        .stdout();
  }

  @Override
  void down() {
    String log = output();
    keepLog(log);
    relays.forEach(relay -> {
      relay.descendants().forEach(ProcessHandle::destroy);
      relay.destroy();
    });
    clients.stream().filter(Objects::nonNull).forEach(CubbyClient::close);
    kubectl("delete", "deployment/cubby", "--ignore-not-found");
    kubectl("delete", "pods", "--all", "--force");
    inSandboxes("delete", "pods", "--all", "--force");
    Outcome.of("helm", "uninstall", "cubby", "--namespace", namespace, "--ignore-not-found")
        .succeeded();
    assertThat(log)
        .as("the servers' logs")
        .doesNotContain("Background work failed", "forbidden: User");
  }

  /** The servers get this machine's package settings, and the addresses of its relays to them. */
  private void shareMirrors() {
    List<Object> aliases =
        new ArrayList<>(
            List.of(Map.of("ip", variable("TEST_CLUSTER_ADDRESS"), "hostnames", List.of(TESTER))));
    for (String relay : requireNonNullElse(System.getenv("TEST_MIRROR_HOSTS"), "").split(" ", -1)) {
      if (relay.contains("=")) {
        String[] parts = relay.split("=", 2);
        aliases.add(Map.of("ip", parts[1], "hostnames", List.of(parts[0])));
      }
    }
    values.put("hostAliases", aliases);
    List<String> folders =
        Stream.of(
                "/usr/local/share/ca-certificates",
                "/usr/share/ca-certificates",
                "/etc/ssl/certs",
                "/etc/apt/sources.list.d")
            .filter(folder -> Files.isDirectory(Path.of(folder)))
            .toList();
    values.put(
        "extraVolumes",
        folders.stream()
            .map(path ->
                Map.of("name", "host" + folders.indexOf(path), "hostPath", Map.of("path", path)))
            .toList());
    values.put(
        "extraVolumeMounts",
        folders.stream()
            .map(path ->
                Map.of("name", "host" + folders.indexOf(path), "mountPath", path, "readOnly", true))
            .toList());
    String npm = Outcome.of("npm", "config", "get", "registry").succeeded().stdout().strip();
    values.put("extraEnv", List.of(Map.of("name", "NPM_CONFIG_REGISTRY", "value", npm)));
  }

  private void relay(String address, int port, String target) {
    try {
      relays.add(
          new ProcessBuilder(
                  "socat",
                  "-b65536",
                  "-t3600",
                  "TCP-LISTEN:%d,bind=%s,fork,reuseaddr,nodelay,backlog=512"
                      .formatted(port, address),
                  "TCP:" + target + ",nodelay")
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private JsonNode json(String verb, String what) {
    return Json.MAPPER.readTree(kubectl(verb, what, "-o", "json"));
  }

  private String databaseUrl() {
    return variable("TEST_POSTGRES_URL").replaceFirst("[^/]*$", namespace);
  }

  private static String sql(String url, String statement) {
    return Outcome.of(
            "psql",
            "--no-psqlrc",
            "--no-align",
            "--tuples-only",
            "--dbname",
            url,
            "--command",
            statement)
        .succeeded()
        .stdout()
        .strip();
  }

  private static String kubectlIn(String where, String... arguments) {
    ProcessBuilder command = new ProcessBuilder("kubectl", "--namespace", where);
    command.command().addAll(List.of(arguments));
    return Outcome.of(command).succeeded().stdout();
  }

  private static String variable(String name) {
    return requireNonNull(System.getenv(name), "Run this through scripts/test-cluster");
  }
}
