package dev.cubby.kubernetes.pod;

import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Resource;
import dev.cubby.core.text.Spelling;
import dev.cubby.kubernetes.image.KeptImage;
import dev.cubby.kubernetes.image.Registry;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.List;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes pods' manifests, from {@code pod.jsonc}, the settings and each pod's row. */
public final class PodSpecs {
  static final String INSTALLATION_LABEL = "cubby.dev/installation";

  /** The rest would loosen what Cubby promises of a sandbox, or break its guest. */
  private static final Set<String> OWNERS_FIELDS =
      Set.of(
          "affinity",
          "hostUsers",
          "nodeSelector",
          "priorityClassName",
          "schedulerName",
          "terminationGracePeriodSeconds",
          "tolerations",
          "topologySpreadConstraints");

  private static final long MIN_MEMORY_BYTES = 16 << 20;
  private static final int MAX_PROCESSES = 1 << 22;
  private static final double MAX_CPUS = 4096;

  private final ObjectNode template;
  private final Registry registry;
  private final double overcommit;
  private final String installation;

  /** {@code gateway} is the IP address at which guests reach the servers. */
  public PodSpecs(
      Settings settings,
      Registry registry,
      ImageDigest guest,
      String installation,
      String gateway,
      ObjectMeta namespace) {
    this.registry = registry;
    this.installation = installation;
    this.overcommit = Math.max(1, settings.get(Settings.OVERCOMMIT));
    this.template =
        Json.MAPPER
            .readerFor(ObjectNode.class)
            .with(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .readValue(Resource.text(PodSpecs.class, "pod.jsonc"));
    template.withObject("/metadata/labels").put(INSTALLATION_LABEL, installation);
    // Amazon's network plugin applies no policy to a pod that has no owner.
    template
        .withArray("/metadata/ownerReferences")
        .addObject()
        .put("apiVersion", "v1")
        .put("kind", "Namespace")
        .put("name", namespace.getName())
        .put("uid", namespace.getUid());
    template.withObject("/spec/initContainers/0").put("image", registry.reference(guest));
    template.withArray("/spec/containers/0/command").add(gateway);
    ObjectNode spec = template.withObject("/spec");
    spec.withObject("/nodeSelector").put("kubernetes.io/arch", KeptImage.ARCHITECTURE);
    for (String taint : List.of("not-ready", "unreachable")) {
      spec.withArray("/tolerations")
          .addObject()
          .put("key", "node.kubernetes.io/" + taint)
          .put("operator", "Exists")
          .put("effect", "NoExecute")
          .put("tolerationSeconds", settings.get(Settings.KUBERNETES_NODE_GRACE).toSeconds());
    }
    String runtimeClass = settings.get(Settings.KUBERNETES_RUNTIME_CLASS);
    if (!runtimeClass.isEmpty()) {
      spec.put("runtimeClassName", runtimeClass);
      spec.withObject("/securityContext").remove("sysctls"); // gVisor takes none.
    }
    ownersFields(settings)
        .properties()
        .forEach(field -> merge(spec, field.getKey(), field.getValue()));
  }

  /** Whether root in a sandbox is something less than root on its node. */
  public boolean confinesRoot() {
    return template.at("/spec/runtimeClassName").isString()
        || !template.at("/spec/hostUsers").asBoolean(true);
  }

  String installation() {
    return installation;
  }

  /** Equal for pods of which either would do. Throws {@code INVALID} for impossible limits. */
  String shape(ImageDigest image, Limits limits) {
    if (!(limits.cpus() >= 0.01)
        || limits.memoryBytes() < MIN_MEMORY_BYTES
        || limits.diskBytes() < 1
        || limits.processes() < 1
        || limits.processes() > MAX_PROCESSES) {
      throw CubbyException.invalid(
          "No sandbox can have the limits %s.".formatted(limits), "Check the size settings.");
    }
    return DigestUtils.sha256Hex(template + " " + image + " " + resources(limits));
  }

  /** Past this the node evicts a pod, with its files. The polled quota parks it well before. */
  static long storageBytes(Limits limits) {
    return 2 * limits.diskBytes() + (1L << 30);
  }

  String manifest(PodRow pod, String token) {
    ObjectNode manifest = template.deepCopy();
    manifest.withObject("/metadata").put("name", pod.name());
    if (pod.claim() != null) {
      manifest
          .withObject("/metadata/labels")
          .put(Pods.SANDBOX_LABEL, pod.claimed().sandbox().value());
    }
    // Its files count as memory, and no kill frees them.
    manifest
        .withObject("/spec/volumes/1/emptyDir")
        .put("sizeLimit", Long.toString(pod.limits().memoryBytes() / 2));
    manifest.withObject("/spec/initContainers/0").set("resources", resources(pod.limits()));
    ObjectNode container = manifest.withObject("/spec/containers/0");
    container
        .put("image", registry.reference(pod.image()))
        .set("resources", resources(pod.limits()));
    container.withArray("/env").addObject().put("name", "CUBBY_TOKEN").put("value", token);
    return manifest.toString();
  }

  /** Most sandboxes idle, so each asks the scheduler for a share of what it may use. */
  private ObjectNode resources(Limits limits) {
    ObjectNode resources = Json.MAPPER.createObjectNode();
    double milliCpus = 1000 * Math.min(limits.cpus(), MAX_CPUS);
    resources
        .putObject("limits")
        .put("cpu", Math.round(milliCpus) + "m")
        .put("memory", Long.toString(limits.memoryBytes()))
        .put("ephemeral-storage", Long.toString(storageBytes(limits)));
    resources
        .putObject("requests")
        .put("cpu", (long) Math.ceil(milliCpus / overcommit) + "m")
        .put("memory", Long.toString((long) (limits.memoryBytes() / overcommit)))
        .put(
            "ephemeral-storage",
            Long.toString((long) (limits.diskBytes() / overcommit / overcommit)));
    return resources;
  }

  private static ObjectNode ownersFields(Settings settings) {
    String text = settings.get(Settings.KUBERNETES_POD);
    try {
      ObjectNode fields = Json.MAPPER.readValue(text.isEmpty() ? "{}" : text, ObjectNode.class);
      fields
          .propertyNames()
          .forEach(name -> Spelling.requireKnown("field of kubernetes.pod", name, OWNERS_FIELDS));
      return fields;
    } catch (JacksonException e) {
      throw CubbyException.invalid(
          "The setting kubernetes.pod is not a JSON object.",
          "Write it as {\"nodeSelector\": {\"pool\": \"sandboxes\"}}.");
    }
  }

  private static void merge(ObjectNode spec, String name, JsonNode value) {
    if (spec.get(name) instanceof ObjectNode own && value instanceof ObjectNode more) {
      own.setAll(more);
    } else if (spec.get(name) instanceof ArrayNode own && value instanceof ArrayNode more) {
      own.addAll(more);
    } else {
      spec.set(name, value);
    }
  }
}
