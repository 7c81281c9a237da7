package dev.cubby.worker.oci;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes the {@code config.json} for gVisor: a container's, less what gVisor has its own of. */
final class RunscConfig {
  private static final Set<String> GVISORS_OWN =
      Set.of("/dev", "/dev/pts", "/dev/mqueue", "/sys", "/sys/fs/cgroup");

  /** They count only inside gVisor, and the guest drops them before it takes a request. */
  private static final List<String> FOR_SETTING_UP =
      List.of("CAP_NET_ADMIN", "CAP_NET_RAW", "CAP_SYS_ADMIN");

  private final ObjectNode template;

  RunscConfig(Installation installation, Settings settings, Bundle bundle) throws IOException {
    template = new ContainerConfig(installation, settings, bundle).template();
    template.remove("hooks");
    template
        .withObject("/linux")
        .remove(List.of("seccomp", "resources", "maskedPaths", "readonlyPaths"));
    template.withArray("/linux/namespaces").addObject().put("type", "network");

    template.withObject("/process").putPOJO("args", List.of(ContainerConfig.GUEST, "gvisor"));
    template
        .withObject("/process/capabilities")
        .forEach(set -> FOR_SETTING_UP.forEach(((ArrayNode) set)::add));

    template
        .withArray("/mounts")
        .removeIf(mount -> GVISORS_OWN.contains(mount.path("destination").asString()));
    // runsc covers an empty /tmp with a tmpfs, unless a mount is named for it. It then passes over
    // a type that it does not know, so the files stay on the disk.
    template
        .withArray("/mounts")
        .addObject()
        .put("destination", "/tmp")
        .put("type", "unmounted")
        .put("source", "none");
    bind(bundle.door(), "/run/cubby/door", "rw");
    bind(bundle.limits(), "/run/cubby/limits", "ro");
  }

  byte[] render(String token) {
    ObjectNode config = template.deepCopy();
    config.withArray("/process/env").add("CUBBY_TOKEN=" + token);
    return Json.MAPPER.writeValueAsBytes(config);
  }

  private void bind(Path source, String destination, String access) {
    ContainerConfig.bind(template, source, destination, access, "nosuid", "nodev", "noexec");
  }
}
