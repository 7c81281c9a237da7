package dev.cubby.worker.oci;

import dev.cubby.core.runtime.Limits;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes the {@code config.json} of the container around a virtual machine. It is a sandbox's own,
 * with the kit for its root, the disk beside that, and the devices that QEMU needs.
 */
final class QemuConfig {
  private static final long MAX_OPEN_FILES = 1 << 20;

  private final ObjectNode template;
  private final boolean emulated;

  QemuConfig(Installation installation, Settings settings, Bundle bundle) throws IOException {
    emulated = QemuCheck.emulates(settings);
    template = new ContainerConfig(installation, settings, bundle).template();
    template.withObject("/root").put("readonly", true);
    template.withObject("/process").put("noNewPrivileges", true);
    ContainerConfig.limitOpenFiles(template, MAX_OPEN_FILES);
    ContainerConfig.bind(template, bundle.disk(), "/disk", "nodev");
    ContainerConfig.bind(
        template, bundle.rootfs().resolve("vm/inside"), "/run/cubby/vm", "ro", "nosuid", "nodev");
    for (Path device : devices()) {
      ContainerConfig.bind(template, bundle.device(device), device.toString());
    }
  }

  List<Path> devices() {
    return emulated ? List.of(QemuCheck.TUN) : List.of(QemuCheck.TUN, QemuCheck.KVM);
  }

  ObjectNode of(Limits limits, VmShape shape) throws IOException {
    ObjectNode config = template.deepCopy();
    for (Path device : devices()) {
      long number = (long) Files.getAttribute(device, "unix:rdev");
      config
          .withArray("/linux/resources/devices")
          .addObject()
          .put("allow", true)
          .put("access", "rw")
          .put("type", "c")
          .put("major", number >> 8)
          .put("minor", number & 0xff);
    }
    config
        .withObject("/process")
        .putPOJO(
            "args",
            List.of(
                ContainerConfig.GUEST,
                "monitor",
                "/vm/run",
                emulated ? "emulation" : "kvm",
                Integer.toString(shape.cpus()),
                Long.toString(shape.mebibytes()),
                "processes=%d disk_bytes=%d".formatted(limits.processes(), limits.diskBytes())));
    return config;
  }
}
