package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.worker.linux.UserNamespace;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class HostChecksTest {
  @RegisterExtension final TestMachine machine = new TestMachine();

  @Test
  void aMachineThatRunsSandboxesPassesAndIsLeftAsItWas() {
    Path data = machine.installation().data();

    List<Finding> findings = HostChecks.run(data.resolve("not/made/yet"));

    assertThat(findings).noneMatch(finding -> finding.level() == Finding.Level.FAILED);
    assertThat(findings)
        .map(Finding::name)
        .contains("runc", "network rules", "overlay", "memory limit", "swap limit", "disk quota");
    assertThat(findings)
        .map(Finding::detail)
        .anyMatch(detail ->
            detail.contains(
                UserNamespace.isNested()
                    ? "gVisor needs the host's root"
                    : "can have the isolation gvisor"));
    assertThat(data.toFile().list()).containsExactly("worker");
  }

  @Test
  void aFileSystemThatCannotHoldDisksFailsWithARemedy() {
    assertThat(HostChecks.run(Path.of("/proc/cubby")))
        .filteredOn(finding -> finding.level() == Finding.Level.FAILED)
        .singleElement()
        .satisfies(finding -> {
          assertThat(finding.name()).isEqualTo("overlay");
          assertThat(finding.remedy()).contains("--data");
        });
  }
}
