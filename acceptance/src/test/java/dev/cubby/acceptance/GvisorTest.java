package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.ProjectChange;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Step;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What other tests ask of a container, asked of a sandbox on gVisor. */
@Tag("slow")
@WithIsolation(Isolation.GVISOR)
class GvisorTest {
  @Nested
  class Commands extends CommandTest {}

  @Nested
  class Files extends FileTest {}

  @Nested
  class Previews extends PreviewTest {}

  @Nested
  class Rewinds extends RewindTest {
    /** All but the FIFO, as it declares. */
    @Test
    @Override
    void linksFifosEmptyFoldersAndAVirtualenvComeBack() {
      assertThat(has("plain_files")).isTrue();
      String listing = "find . -printf '%p %y %m %u %l\\n' | sort";
      run("echo one > linked; ln linked hard; mkdir -m 2750 empty; ln -s /nowhere dangling");
      String saved = run(listing);
      run("mkfifo fifo");
      assertThat(sandbox().save(name).ready()).isTrue();
      run("rm -r hard empty dangling");

      sandbox().rewind(name);

      assertThat(run(listing)).isEqualTo(saved);
      assertThat(run("echo two >> hard; cat linked")).isEqualTo("one\ntwo\n");
    }
  }

  @Nested
  class Walls extends IsolationTest {
    /** In a sandbox this small, memory runs out before processes do. */
    @Test
    @Override
    void aForkBombHarmsOnlyItsOwnSandboxAndCanBeStopped() {
      assertParksOnlyItsSandbox("perl -e 'fork while 1'");
    }

    @Test
    @Override
    void aMemoryHogAloneIsKilledAndToldItsLimit() {
      assertParksOnlyItsSandbox("python3 -c 'x = b\"x\" * (512 << 20)'");
    }

    @Test
    @Override
    void aKillThatAPipeHidesIsStillMentioned() {
      assertParksOnlyItsSandbox("python3 -c 'x = b\"x\" * (512 << 20)' 2>&1 | tail -1");
    }

    private void assertParksOnlyItsSandbox(String hog) {
      assertThat(has("all_processes_at_risk")).isTrue();
      String neighbour = start(request());
      runIn(neighbour, "touch /dev/shm/unbroken");
      run("echo kept > file");

      exec(ExecRequest.shell(hog).background(true));

      patiently().until(() -> sandbox().status().status() == SandboxStatus.PARKED);
      assertThat(sandbox().status().statusReason()).contains("out of memory");
      assertThat(run("cat file")).isEqualTo("kept\n");
      assertThat(runIn(neighbour, "ls /dev/shm")).isEqualTo("unbroken\n");
    }
  }

  @Nested
  class Level extends UndoFixture {
    @Test
    void holdsThroughAWakeARewindAForkAndNewProcessesOfCubby() {
      Step first = step("echo one > /tmp/file");
      assertThat(first.changes().added()).containsExactly("/tmp/file");
      run("echo two > /tmp/file");

      sandbox().park();
      assertThat(run("cat /tmp/file; dmesg")).startsWith("two").contains("gVisor");
      sandbox().rewind(first.id());
      String fork = adopt(sandbox().fork(1).sandboxes().getFirst().id());
      assertThat(runIn(fork, "cat /tmp/file; dmesg")).startsWith("one").contains("gVisor");

      run("touch /dev/shm/unbroken");
      cubby.restart(TestInstallation.Part.WORKER);
      cubby.restart(TestInstallation.Part.SERVER);
      assertThat(run("cat /tmp/file /dev/shm/unbroken; dmesg"))
          .startsWith("one")
          .contains("gVisor");
    }

    @Test
    void theCommandLineAsksForItShowsItAndMakesItTheMinimum() {
      assertThat(cubby.run("doctor").stdout()).contains("can have the isolation gvisor");
      assertThat(cubby.run("status", id).succeeded().stdout())
          .containsPattern("Isolation +gvisor")
          .contains("sudo");
      assertThat(cubby.run("run", "--isolation", " gVisor ", "--", "dmesg").succeeded().stdout())
          .contains("gVisor");
      assertThat(cubby.run("start", "--isolation", "vm").stderr()).contains("gvisor or microvm");
      try {
        assertThat(
                cubby.run("project", "set", "--minimum-isolation", "gvisor").succeeded().stdout())
            .contains("gvisor");
        assertThat(cubby.run("run", "--", "dmesg").succeeded().stdout()).contains("gVisor");
        assertThat(cubby.run("start", "--isolation", "container").stderr())
            .contains("need the isolation gvisor");
      } finally {
        cubby.client().projects().change(new ProjectChange(null, null, Isolation.CONTAINER));
      }
    }
  }
}
