package dev.cubby.kubernetes;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.blob.S3Blobs;
import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.runtime.PackedImage;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Postgres;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.internal.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The runtime in this JVM, on the cluster of {@code scripts/cluster}. All tests share it, as
 * storing and pulling its image takes long, and each must leave it empty.
 */
final class TestCluster implements BeforeEachCallback, AfterEachCallback {
  private static final String NAMESPACE = "contracts";
  private static final Limits ROOMY = new Limits(1, 512L << 20, 256, 1L << 30);

  /** They lead to this JVM, which is in no pod. */
  private static final String OBJECTS =
      """
      ---
      {apiVersion: v1, kind: Namespace, metadata: {name: contracts, labels: {pod-security.kubernetes.io/enforce: baseline}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {namespace: default, name: contracts}, spec: {ports: [{port: 7701}]}}
      ---
      {apiVersion: v1, kind: Service, metadata: {namespace: default, name: contracts-registry}, spec: {type: NodePort, ports: [{port: 7702}]}}
      ---
      {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
       metadata: {namespace: default, name: contracts-registry, labels: {kubernetes.io/service-name: contracts-registry}},
       ports: [{name: "", port: 7702}], endpoints: [{addresses: [ADDRESS]}]}
      """;

  private final Map<SandboxId, SandboxSpec> started = new ConcurrentHashMap<>();
  private final Set<GuestAddress> guests = ConcurrentHashMap.newKeySet();
  private Home home;

  private static final class Home implements AutoCloseable {
    final KubernetesClient client = new KubernetesClientBuilder().build();
    final Path scratch = Files.createTempDirectory("cubby-contracts-");
    final Store store;
    final Cluster cluster;

    Home() throws IOException, SQLException {
      client
          .resourceList(OBJECTS.replace("ADDRESS", variable("TEST_CLUSTER_ADDRESS")))
          .serverSideApply();
      await()
          .until(() ->
              client.serviceAccounts().inNamespace(NAMESPACE).withName("default").get() != null);
      String schema = "s" + Ids.randomText(10);
      String url = variable("TEST_POSTGRES_URL");
      store = Postgres.open(url + "?currentSchema=" + createSchema(url, schema), 8);
      Settings settings =
          new Settings(
              Map.of(
                  "pool.size",
                  "0",
                  "storage.collect-interval",
                  "2s",
                  "kubernetes.namespace",
                  NAMESPACE,
                  "kubernetes.service",
                  "contracts",
                  "blobs.bucket",
                  variable("TEST_S3_BUCKET") + "/" + schema,
                  "blobs.endpoint",
                  variable("TEST_S3_ENDPOINT"),
                  "blobs.access-key",
                  variable("TEST_S3_ACCESS_KEY"),
                  "blobs.secret-key",
                  variable("TEST_S3_SECRET_KEY")));
      Path images = Files.createDirectory(scratch.resolve("images"));
      PackedImage slim = new PackedImage("slim", "test", null, Map.of());
      Files.writeString(
          images.resolve(PackedImage.LIST), Json.MAPPER.writeValueAsString(List.of(slim)));
      Files.createSymbolicLink(
          images.resolve(slim.layer()),
          Path.of("../target/server/images", slim.layer()).toRealPath());
      cluster =
          new Cluster(
              settings,
              store,
              new S3Blobs(scratch.resolve("drafts"), settings),
              new Cluster.Home(
                  "a key for tests", images, Files.createDirectory(scratch.resolve("shared"))));
      cluster.start(ROOMY);
      await()
          .atMost(Duration.ofMinutes(3))
          .until(() -> !cluster.machine().images().list().isEmpty());
    }

    private static String createSchema(String url, String schema) throws SQLException {
      URI server = URI.create(url);
      String[] login = server.getUserInfo().split(":", 2);
      try (java.sql.Connection connection =
              DriverManager.getConnection(
                  "jdbc:postgresql://%s:%d%s"
                      .formatted(server.getHost(), server.getPort(), server.getPath()),
                  login[0],
                  login[1]);
          Statement statement = connection.createStatement()) {
        statement.execute("CREATE SCHEMA " + schema);
      }
      return schema;
    }

    @Override
    public void close() throws IOException {
      cluster.close();
      store.close();
      client.close();
      PathUtils.deleteDirectory(scratch);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    home =
        context
            .getStore(
                ExtensionContext.StoreScope.LAUNCHER_SESSION, ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(Home.class, _ -> open(), Home.class);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Machine machine = machine();
    started.forEach((id, spec) -> machine.runtime().discard(id, spec.disk()));
    machine.disks().list().forEach(machine.disks()::delete);
    machine.snapshots().list().forEach(machine.snapshots()::delete);
    assertNoPods();
  }

  /** Its runtime waits for a start, as core does. */
  Machine machine() {
    Machine real = home.cluster.machine();
    SandboxRuntime patient =
        (SandboxRuntime)
            java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SandboxRuntime.class},
                (_, method, arguments) -> {
                  try {
                    return method.getName().equals("start")
                        ? start(real.runtime(), (SandboxSpec) arguments[0])
                        : method.invoke(real.runtime(), arguments);
                  } catch (InvocationTargetException e) {
                    throw e.getCause();
                  }
                });
    return new Machine(
        patient,
        real.disks(),
        real.snapshots(),
        real.contents(),
        real.images(),
        real.limitations());
  }

  SandboxSpec spec() {
    return new SandboxSpec(
        SandboxId.random(),
        1,
        DiskId.random(),
        machine().images().list().getFirst().digest(),
        ROOMY,
        Isolation.CONTAINER);
  }

  void killGuests() {
    guests.forEach(guest -> new PodGuest(guest).quit());
  }

  void assertNoPods() {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() ->
            assertThat(home.client.pods().inNamespace(NAMESPACE).list().getItems()).isEmpty());
  }

  /** How many blobs hold layers, whether anything needs them or not. */
  int layerBlobs() {
    return home.store.read(db -> db.select("SELECT COUNT(*) FROM layer_blobs").one(Row::asInteger));
  }

  /** How many of them are part of an image. */
  int imageLayers() {
    return home.store.read(db ->
        db.select("SELECT COUNT(DISTINCT layer_id) FROM kept_image_layers").one(Row::asInteger));
  }

  private GuestAddress start(SandboxRuntime runtime, SandboxSpec spec) {
    while (true) {
      try {
        GuestAddress guest = runtime.start(spec);
        started.put(spec.id(), spec);
        guests.add(guest);
        return guest;
      } catch (NotYet progress) {
        started.put(spec.id(), spec);
        if (!progress.isPlaced()) {
          throw progress;
        }
      }
    }
  }

  private static Home open() {
    try {
      return new Home();
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String variable(String name) {
    return requireNonNull(System.getenv(name), "Run this through scripts/test-cluster");
  }
}
