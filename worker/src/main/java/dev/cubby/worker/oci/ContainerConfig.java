package dev.cubby.worker.oci;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.disk.Disk;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Program;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes a container's {@code config.json}. What never varies is in the resources {@code
 * container.jsonc} and {@code seccomp.jsonc}, with the reasons.
 */
final class ContainerConfig {
  static final String GUEST = "/run/cubby/guest";
  private static final long MAX_OPEN_FILES = 65_536;

  private final ObjectNode template = resource("container.jsonc");

  ContainerConfig(Installation installation, Settings settings, Bundle bundle) throws IOException {
    template.put("hostname", Disk.HOSTNAME);
    template.putObject("root").put("path", bundle.rootfs().toString());

    ObjectNode capabilities = template.withObject("/process/capabilities");
    capabilities.set("permitted", capabilities.required("bounding"));
    capabilities.set("effective", capabilities.required("bounding"));

    template.withObject("/process").putPOJO("args", List.of(GUEST));
    limitOpenFiles(template, MAX_OPEN_FILES);

    // Its files count as memory, and no kill frees them, so it must fill up before the smallest
    // sandbox does. That is still far more than the usual 64 MiB, which is too little for Chromium.
    mount("/dev/shm").withArray("options").add("size=" + settings.get(Settings.SIZE_MEMORY) / 2);
    mount("/sys").put("source", bundle.sysfs().toString());
    mount(GUEST).put("source", bundle.guest().toString());
    mount(Installation.SHARED_IN_SANDBOX).put("source", installation.shared().toString());

    List<Map<String, Integer>> ids =
        List.of(
            Map.of(
                "containerID",
                0,
                "hostID",
                installation.firstHostId(),
                "size",
                Installation.SANDBOX_IDS));
    template
        .withObject("/linux")
        .putPOJO("uidMappings", ids)
        .putPOJO("gidMappings", ids)
        .set("seccomp", resource("seccomp.jsonc"));
    template.putObject("hooks").putPOJO("createContainer", List.of(userLimitsHook()));
  }

  /** A copy of all that is the same for each container. */
  ObjectNode template() {
    return template.deepCopy();
  }

  /** To as many of {@code most} as this process may allow. */
  static void limitOpenFiles(ObjectNode config, long most) throws IOException {
    long files = Math.min(Kernel.maxOpenFiles(), most);
    config
        .withObject("/process")
        .putPOJO("rlimits", List.of(Map.of("type", "RLIMIT_NOFILE", "soft", files, "hard", files)));
  }

  static void bind(ObjectNode config, Path source, String destination, String... options) {
    config
        .withArray("/mounts")
        .addObject()
        .put("destination", destination)
        .put("type", "bind")
        .put("source", source.toString())
        .putPOJO("options", Stream.concat(Stream.of("bind"), Stream.of(options)).toList());
  }

  /**
   * Binds {@code empty} over the masked folders. A runtime would give each a tmpfs, and every file
   * system costs memory in each of the machine's cgroups.
   */
  static void maskFoldersWith(ObjectNode config, Path empty) {
    List<String> rest = new ArrayList<>();
    for (JsonNode masked : config.withArray("/linux/maskedPaths")) {
      String path = masked.asString();
      if (Files.isDirectory(Path.of(path))) {
        bind(config, empty, path, "ro", "nosuid", "nodev", "noexec");
      } else {
        rest.add(path);
      }
    }
    config.withObject("/linux").putPOJO("maskedPaths", rest);
  }

  private ObjectNode mount(String destination) {
    return template
        .withArray("/mounts")
        .valueStream()
        .filter(mount -> mount.path("destination").asString().equals(destination))
        .findFirst()
        .map(ObjectNode.class::cast)
        .orElseThrow();
  }

  /**
   * Each user namespace has its own {@code user.*} sysctls, which a runtime refuses to set. This
   * hook is the host's shell, run inside the new namespaces before the sandbox's root is entered.
   * Inotify use also counts against the host root's own allowance, so a sandbox gets only a share
   * of that.
   */
  private static Map<String, Object> userLimitsHook() throws IOException {
    String script =
        """
        while read -r _; do :; done # crun fails if the state that it sends is not read.
        cd /proc/sys/user
        echo 0 > max_user_namespaces
        echo %d > max_inotify_instances
        echo %d > max_inotify_watches
        """
            .formatted(
                Math.ceilDiv(Kernel.inotifyLimit("instances"), 4),
                Math.ceilDiv(Kernel.inotifyLimit("watches"), 4));
    return Map.of("path", Program.SH.path().toString(), "args", List.of("sh", "-ec", script));
  }

  private static ObjectNode resource(String name) throws IOException {
    try (InputStream in = Objects.requireNonNull(ContainerConfig.class.getResourceAsStream(name))) {
      return Json.MAPPER
          .readerFor(ObjectNode.class)
          .with(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .readValue(in);
    }
  }
}
