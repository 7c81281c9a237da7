package dev.cubby.worker.oci;

import dev.cubby.core.settings.Settings;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.UserNamespace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Finds what keeps this machine from giving the isolation microvm. */
public final class QemuCheck {
  static final Path KVM = Path.of("/dev/kvm");
  static final Path TUN = Path.of("/dev/net/tun");

  private static final String ENABLE_KVM =
      "Turn on virtualization in the machine's firmware, or nested virtualization at its provider."
          + " Or the owner can set microvm.accelerator to emulation, which is many times slower.";

  private QemuCheck() {}

  public static boolean emulates(Settings settings) {
    return settings.get(Settings.MICROVM_ACCELERATOR).equals("emulation");
  }

  /** Other than a lack of KVM. */
  public static Optional<Obstacle> obstacle() {
    if (!System.getProperty("os.arch").equals("amd64")) {
      return Optional.of(
          new Obstacle("QEMU's microvm machine is for x86-64 only.", "Use the isolation gvisor."));
    }
    if (UserNamespace.isNested()) {
      return Optional.of(Obstacle.withoutRoot("a virtual machine"));
    }
    if (Files.notExists(TUN)) {
      return Optional.of(new Obstacle("There is no %s.".formatted(TUN), "Run: modprobe tun"));
    }
    return Optional.empty();
  }

  public static Optional<Obstacle> kvm() {
    if (Files.exists(KVM) && !Files.isReadable(KVM)) {
      return Optional.of(
          new Obstacle(
              "This user may not open %s.".formatted(KVM),
              "Virtual machines need root's Cubby anyway."));
    }
    String fault = Files.exists(KVM) ? "does not work" : "is missing";
    return Kernel.isKvm(KVM)
        ? Optional.empty()
        : Optional.of(new Obstacle("There is no KVM: %s %s.".formatted(KVM, fault), ENABLE_KVM));
  }
}
