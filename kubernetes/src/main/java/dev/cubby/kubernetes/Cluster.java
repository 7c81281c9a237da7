package dev.cubby.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.Duties;
import dev.cubby.core.blob.Blobs;
import dev.cubby.core.id.Ids;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.PackedImage;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Locks;
import dev.cubby.core.store.Store;
import dev.cubby.kubernetes.disk.LayerContents;
import dev.cubby.kubernetes.disk.Roots;
import dev.cubby.kubernetes.image.ClusterImages;
import dev.cubby.kubernetes.image.ImageShelf;
import dev.cubby.kubernetes.image.Registry;
import dev.cubby.kubernetes.layer.Layers;
import dev.cubby.kubernetes.pod.Fleet;
import dev.cubby.kubernetes.pod.Janitor;
import dev.cubby.kubernetes.pod.PodDisks;
import dev.cubby.kubernetes.pod.PodRuntime;
import dev.cubby.kubernetes.pod.PodSnapshots;
import dev.cubby.kubernetes.pod.PodSpecs;
import dev.cubby.kubernetes.pod.Pods;
import dev.cubby.kubernetes.pod.Probe;
import dev.cubby.kubernetes.pod.WarmPool;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.HostReport;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/** One server's hold on the cluster that it runs in. */
public final class Cluster implements AutoCloseable {
  /** What leads programs to the proxy in their guest. */
  public static final Map<String, String> SANDBOX_ENV = proxyVariables();

  static final Set<Limitation> AT_WORST =
      Set.of(
          Limitation.NO_FREEZING,
          Limitation.NO_AUTOMATIC_CHECKPOINTS,
          Limitation.COPIED_SNAPSHOTS,
          Limitation.FILES_ON_ONE_NODE,
          Limitation.FATAL_OUT_OF_MEMORY,
          Limitation.PROXIED_EGRESS,
          Limitation.NO_PROCESS_LIMIT,
          Limitation.PORTS_ON_REPLICAS,
          Limitation.UNENFORCED_NETWORK);
  private static final Set<Limitation> ALWAYS =
      AT_WORST.stream()
          .filter(each -> each != Limitation.UNENFORCED_NETWORK)
          .collect(Collectors.toUnmodifiableSet());

  private final Duties duties = new Duties();
  private final KubernetesClient client = new KubernetesClientBuilder().build();
  private final Fleet fleet;
  private final Layers layers;
  private final ClusterImages images;
  private final Registry registry;
  private final Checkup checkup;
  private final Machine machine;

  /**
   * What the server's container has.
   *
   * @param key signs the tokens of pods and the names of images
   * @param builtIns see {@link PackedImage}
   * @param shared what every sandbox is shown at {@code /run/cubby/host}
   */
  public record Home(String key, Path builtIns, Path shared) {
    @Override
    public String toString() {
      return "a home";
    }
  }

  /** Begins to watch pods and to serve images. */
  public Cluster(Settings settings, Store store, Blobs blobs, Home home) throws IOException {
    InstantSource clock = InstantSource.system();
    UnaryOperator<String> signer =
        subject -> new HmacUtils(HmacAlgorithms.HMAC_SHA_256, home.key()).hmacHex(subject);
    Facts facts = new Facts(store, clock);
    String service = settings.get(Settings.KUBERNETES_SERVICE);
    String address = service(service).getSpec().getClusterIP();
    layers = new Layers(store, blobs, clock);
    ImageShelf shelf = new ImageShelf(store, layers, settings, clock);
    images = new ClusterImages(store, shelf, layers, home.builtIns());
    ImageDigest guest = images.addGuest();
    registry = new Registry(shelf, layers, signer, registryHost(settings, service));
    PodSpecs specs =
        new PodSpecs(
            settings,
            registry,
            guest,
            facts.settle("id", () -> Ids.randomText(12)),
            address,
            namespace(settings));
    Pods pods = new Pods(client, settings.get(Settings.KUBERNETES_NAMESPACE), specs, signer);
    fleet =
        new Fleet(
            store,
            pods,
            specs,
            new Roots(layers, shelf, home.shared()),
            shelf,
            settings,
            clock,
            duties);
    checkup = new Checkup(fleet, facts, layers, new Probe(fleet, guest), address);
    machine =
        new Machine(
            new PodRuntime(fleet),
            new PodDisks(fleet),
            new PodSnapshots(fleet),
            new LayerContents(store, layers, shelf),
            images,
            () -> checkup.isUnenforced() ? AT_WORST : ALWAYS);
  }

  public Machine machine() {
    return machine;
  }

  /** Begins the background duties. The warm pool is for starts with the {@code usual} limits. */
  public void start(Limits usual) {
    Locks locks = fleet.store().locks();
    WarmPool pool = new WarmPool(fleet);
    String usualImage = fleet.settings().get(Settings.IMAGE);
    duties.every(Duration.ofSeconds(5), images::storeBuiltIns);
    duties.once(locks, Duration.ofSeconds(10), new Janitor(fleet)::sweep);
    duties.once(locks, fleet.settings().get(Settings.COLLECT_EVERY), layers::collect);
    duties.once(
        locks,
        Duration.ofSeconds(1),
        () ->
            images.list().stream()
                .filter(image -> image.name().equalsIgnoreCase(usualImage))
                .forEach(image -> pool.fill(image.digest(), usual)));
  }

  /**
   * Begins to test the network unasked. Call it once the server listens, or that would look shut.
   */
  public void watchNetwork() {
    duties.every(Duration.ofSeconds(15), checkup::keepUp);
  }

  /** The checks for {@code doctor}, which take some seconds. */
  public List<HostReport.Check> examine() {
    return checkup.examine();
  }

  /** Pods run on. */
  @Override
  public void close() {
    fleet.pods().close();
    duties.close();
    registry.close();
    client.close();
  }

  private String registryHost(Settings settings, String service) {
    String chosen = settings.get(Settings.KUBERNETES_REGISTRY);
    if (!chosen.isEmpty()) {
      return chosen.replaceFirst("(?i)^https?://", "").replaceFirst("/+$", "");
    }
    // The one host from which containerd pulls without TLS.
    return "localhost:"
        + service(service + "-registry").getSpec().getPorts().stream()
            .map(ServicePort::getNodePort)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(() ->
                CubbyException.invalid(
                    "The Service %s-registry has no node port.".formatted(service),
                    "Give it one, or set kubernetes.registry."));
  }

  private ObjectMeta namespace(Settings settings) {
    String name = settings.get(Settings.KUBERNETES_NAMESPACE);
    return Optional.ofNullable(
            Pods.call(
                "read the sandboxes' namespace", () -> client.namespaces().withName(name).get()))
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no namespace \"%s\".".formatted(name),
                "Check kubernetes.namespace. The Helm chart sets it, and makes the namespace."))
        .getMetadata();
  }

  private Service service(String name) {
    String namespace = requireNonNullElse(client.getNamespace(), "default");
    return Optional.ofNullable(
            Pods.call(
                "read its Service",
                () -> client.services().inNamespace(namespace).withName(name).get()))
        .orElseThrow(() ->
            CubbyException.notFound(
                "There is no Service \"%s\" in the namespace %s.".formatted(name, namespace),
                "Check kubernetes.service. The Helm chart sets it, and makes the Service."));
  }

  private static Map<String, String> proxyVariables() {
    String proxy = "http://127.0.0.1:1";
    Map<String, String> all = new HashMap<>();
    Map.of(
            "http_proxy",
            proxy,
            "https_proxy",
            proxy,
            "no_proxy",
            "localhost,127.0.0.1,::1,0.0.0.0,cubby")
        .forEach((name, value) -> {
          all.put(name, value);
          all.put(name.toUpperCase(Locale.ROOT), value);
        });
    return Map.copyOf(all);
  }
}
