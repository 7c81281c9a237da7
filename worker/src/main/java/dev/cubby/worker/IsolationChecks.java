package dev.cubby.worker;

import dev.cubby.worker.oci.Obstacle;
import dev.cubby.worker.oci.QemuCheck;
import dev.cubby.worker.oci.RunscCheck;
import java.util.List;
import java.util.Optional;

/**
 * What {@code doctor} says of the stronger levels of isolation. None gets a warning, since a
 * machine without one lacks nothing until a sandbox asks for it.
 */
final class IsolationChecks {
  private IsolationChecks() {}

  static List<Finding> run() {
    return List.of(
        finding("gvisor", RunscCheck.obstacle(), "Sandboxes can have the isolation gvisor."),
        finding(
            "microvm",
            QemuCheck.obstacle(),
            "Sandboxes can have the isolation microvm, given KVM or emulation."),
        finding("kvm", QemuCheck.kvm(), "This machine has KVM."));
  }

  private static Finding finding(String name, Optional<Obstacle> obstacle, String offer) {
    return Finding.ok(
        name,
        obstacle
            .map(found -> "Optional, and not offered. %s %s".formatted(found.why(), found.remedy()))
            .orElse(offer));
  }
}
