package dev.cubby.kubernetes.pod;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.runtime.NotYet;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import java.net.HttpURLConnection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This installation's pods, as one watch shows them, and the few calls that change them. */
public final class Pods implements AutoCloseable {
  static final String SANDBOX_LABEL = "cubby.dev/sandbox";

  private static final Logger LOG = LoggerFactory.getLogger(Pods.class);
  private static final long PAGE = 500;

  private final KubernetesClient client;
  private final String namespace;
  private final PodSpecs specs;
  private final UnaryOperator<String> signer;
  private final SharedIndexInformer<Pod> watch;
  private final Map<String, Sighting> seen = new ConcurrentHashMap<>();
  private final List<Consumer<String>> onEnd = new CopyOnWriteArrayList<>();

  /** Returns once it has seen them all. */
  public Pods(
      KubernetesClient client, String namespace, PodSpecs specs, UnaryOperator<String> signer) {
    this.client = client;
    this.namespace = namespace;
    this.specs = specs;
    this.signer = signer;
    // A whole pod takes a hundred times the memory of its sighting.
    this.watch =
        api()
            .withLabel(PodSpecs.INSTALLATION_LABEL, specs.installation())
            .withLimit(PAGE)
            .runnableInformer(0)
            .itemStore(
                new ReducedStateItemStore<>(
                    ReducedStateItemStore.NAME_KEY_STATE,
                    Pod.class,
                    client.getKubernetesSerialization()))
            .exceptionHandler((started, _) -> started)
            .addEventHandler(new Handler());
    call("watch pods", watch::run);
  }

  /** {@code listener} is told the name of each pod that is ending, and must not block. */
  void onEnd(Consumer<String> listener) {
    onEnd.add(listener);
  }

  /** Empty if it is gone, or too new for the watch. */
  Optional<Sighting> seen(String name) {
    return Optional.ofNullable(seen.get(name));
  }

  List<String> unplaced() {
    return seen.entrySet().stream()
        .filter(pod -> pod.getValue().phase() == Sighting.Phase.UNPLACED)
        .map(Map.Entry::getKey)
        .toList();
  }

  Map<String, Sighting> all() {
    return Map.copyOf(seen);
  }

  /** As {@link #seen}, but a pod that the watch does not show is asked for. */
  Sighting confirm(String name) {
    return seen(name)
        .or(() ->
            Optional.ofNullable(call("read a pod", () -> api().withName(name).get()))
                .map(Sighting::of))
        .orElse(Sighting.GONE);
  }

  /**
   * Does nothing if it exists.
   *
   * @throws NotYet while a quota of the namespace has no room for it
   */
  void create(PodRow pod) {
    Pod manifest =
        client.getKubernetesSerialization().unmarshal(specs.manifest(pod, token(pod)), Pod.class);
    try {
      api().resource(manifest).create();
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN && words(e).contains("exceeded quota")) {
        throw new NotYet(
            false, "The namespace has no room for it yet: " + Sighting.quote(words(e)));
      }
      if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
        throw refusal("create a pod", e);
      }
    }
  }

  /** Shows whose a warm pod has become, for those who use kubectl. */
  void label(PodRow pod) {
    String patch =
        Json.MAPPER.writeValueAsString(
            Map.of("metadata", Map.of("labels", Map.of(SANDBOX_LABEL, pod.claimed().sandbox()))));
    call(
        "label a pod",
        () -> api().withName(pod.name()).patch(PatchContext.of(PatchType.JSON_MERGE), patch));
  }

  /** Ends and deletes a pod at once. What fails is left to the {@link Janitor}. */
  void remove(String name) {
    seen(name)
        .filter(pod -> pod.phase() != Sighting.Phase.ENDED && pod.phase() != Sighting.Phase.SILENT)
        .map(Sighting::address)
        .ifPresent(address -> quietly(name, new PodGuest(address(name, address))::quit));
    quietly(
        name, () -> call("delete a pod", () -> api().withName(name).withGracePeriod(0).delete()));
  }

  /** The cluster's latest warning about a pod, as a sentence. */
  Optional<String> warning(String name) {
    return call(
            "read events",
            () ->
                client
                    .v1()
                    .events()
                    .inNamespace(namespace)
                    .withField("involvedObject.name", name)
                    .withField("type", "Warning")
                    .list())
        .getItems()
        .stream()
        .max(Comparator.comparing(event -> String.valueOf(event.getLastTimestamp())))
        .map(Event::getMessage)
        .map(Sighting::quote);
  }

  /** Only for one that has run. */
  GuestAddress address(PodRow pod) {
    return address(pod.name(), requireNonNull(pod.address()));
  }

  GuestAddress address(String name, String address) {
    return new GuestAddress(address, signer.apply("pod " + name));
  }

  @Override
  public void close() {
    watch.close();
  }

  /** Makes a call to the API server, and puts its failure into words. */
  public static <T extends @Nullable Object> T call(String purpose, Supplier<T> request) {
    try {
      return request.get();
    } catch (KubernetesClientException e) {
      throw refusal(purpose, e);
    }
  }

  private String token(PodRow pod) {
    return address(pod.name(), "").token();
  }

  private NonNamespaceOperation<Pod, PodList, PodResource> api() {
    return client.pods().inNamespace(namespace);
  }

  private static void quietly(String name, Runnable attempt) {
    try {
      attempt.run();
    } catch (CubbyException e) {
      LOG.debug("Pod {} may be left for now", name, e);
    }
  }

  private static CubbyException refusal(String purpose, KubernetesClientException e) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "Cubby could not %s in its cluster: %s".formatted(purpose, Sighting.quote(words(e))),
        "Retry. If this lasts, the owner should run cubby doctor.",
        e);
  }

  private static String words(KubernetesClientException e) {
    return String.valueOf(e.getStatus() == null ? e.getMessage() : e.getStatus().getMessage());
  }

  private final class Handler implements ResourceEventHandler<Pod> {
    @Override
    public void onAdd(Pod pod) {
      Sighting sighting = Sighting.of(pod);
      seen.put(pod.getMetadata().getName(), sighting);
      if (sighting.isOver()) {
        onEnd.forEach(listener -> listener.accept(pod.getMetadata().getName()));
      }
    }

    @Override
    public void onUpdate(Pod old, Pod pod) {
      onAdd(pod);
    }

    @Override
    public void onDelete(Pod pod, boolean missed) {
      seen.remove(pod.getMetadata().getName());
      onEnd.forEach(listener -> listener.accept(pod.getMetadata().getName()));
    }
  }
}
