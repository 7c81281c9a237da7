package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("vm")
class NoKvmTest {
  private static final List<String> HIDE_KVM =
      List.of(
          "unshare",
          "--mount",
          "sh",
          "-ec",
          "[ ! -e /dev/kvm ] || mount --bind /dev/null /dev/kvm; exec \"$@\"",
          "sh");

  @Test
  void withNeitherKvmNorLeaveToEmulateAVirtualMachineIsRefusedAndDoctorSaysWhy() {
    try (TestInstallation cubby =
        TestInstallation.start(Map.of(), up -> up.command().addAll(0, HIDE_KVM))) {
      Outcome refused = cubby.run("start", "--isolation", "microvm");

      assertThat(refused.stderr()).contains("There is no KVM", "microvm.accelerator to emulation");
      assertThat(cubby.run("project", "set", "--minimum-isolation", "microvm").stderr())
          .contains("There is no KVM");
      assertThat(cubby.client().list(true, null).sandboxes()).isEmpty();
      assertThat(cubby.client().doctor().checks())
          .anyMatch(
              check -> check.name().equals("kvm") && check.detail().contains("There is no KVM"));
    }
  }
}
