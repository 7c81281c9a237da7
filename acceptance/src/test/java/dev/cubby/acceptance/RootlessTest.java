package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.HostReport;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** scripts/test-rootless runs the other suites as an ordinary user. */
@Tag("root")
@Tag("slow")
class RootlessTest {
  @Test
  void anOrdinaryUserRunsCubbyAndIsToldWhatItCannotEnforce() {
    try (RootlessInstallation cubby =
        RootlessInstallation.begin(Map.of("size.memory", "64 MiB", "pool.size", "1"))) {
      Sandbox started = cubby.client().start(StartRequest.builder().name("kept").size(0.5).build());
      assertThat(cubby.output()).contains("limits are not enforced");
      assertThat(cubby.client().doctor().checks())
          .anyMatch(
              check -> check.name().equals("cgroups") && check.level() == HostReport.Level.WARNING);
      assertThat(started.limitations())
          .map(Sandbox.Limitation::name)
          .contains("no_memory_limit", "no_cpu_limit", "no_process_limit", "no_freezing");
      run(
          cubby,
          "rm -r /usr/share/doc; mkdir /usr/share/doc; su user -c 'sudo -b sleep 600' >/dev/null"
              + " 2>&1");

      StartRequest gvisor = StartRequest.builder().isolation(Isolation.GVISOR).build();
      assertThat(SandboxFixture.refusal(() -> cubby.client().start(gvisor)).message())
          .contains("root");

      // A worker in another namespace than the first one's could not end that.
      assertThat(cubby.terminate()).isZero();
      cubby.up();
      assertThat(cubby.programs()).contains("sleep");
      cubby.client().sandbox("kept").park();
      SandboxFixture.patiently().until(() -> !cubby.programs().contains("sleep"));

      cubby.down();
      cubby.delegate();
      cubby.up();
      SandboxClient sandbox = cubby.client().sandbox("kept");
      assertThat(run(cubby, "ls /usr/share/doc")).isEmpty();
      assertThat(sandbox.exec("python3 -c 'b\"x\" * (200 << 20)'").outOfMemory()).isTrue();
      assertThat(sandbox.status().limitations())
          .map(Sandbox.Limitation::name)
          .containsExactly("no_folder_renames");

      assertThat(Outcome.of(Launcher.command("down", "--data", cubby.data().toString())).stderr())
          .contains("runs without root");
      ProcessBuilder deprived = cubby.command("down");
      deprived.environment().put("STAND_IN_IDS", "1000");
      assertThat(Outcome.of(deprived).stderr())
          .contains("usermod --add-subuids " + (cubby.uid + 1));
      assertThat(cubby.run("down", "--delete-data").stderr()).contains("Add --data");
      cubby.run("down", "--delete-data", "--data", cubby.data().toString()).succeeded();
      assertThat(cubby.data()).doesNotExist();
    }
  }

  private static String run(TestInstallation cubby, String cmd) {
    return ClusterFixture.run(cubby.client().sandbox("kept"), cmd);
  }
}
