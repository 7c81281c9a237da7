package dev.cubby.core.guest;

import static dev.cubby.core.guest.TestSandbox.eventually;
import static dev.cubby.sdk.ErrorCode.NO_CAPACITY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.ProcessEvent.Exited;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExhaustionTest extends SandboxTestBase {
  private static final String FILL = "while (defined($p = fork)) { $p or sleep 600, exit }";

  @Test
  void onlyAKillByTheKernelCountsAsOutOfMemory() {
    Run bystander = sandbox.spawn(Script.of("exec sleep 600")).detach();
    Exited hog = sandbox.run(Script.perl("$n = 512 << 20; $x = 'x' x $n")).exit();
    assertThat(hog.code()).isEqualTo(137);
    assertThat(hog.outOfMemory()).isTrue();

    assertThat(sandbox.run(Script.of("exit 137")).exit().outOfMemory()).isFalse();
    assertThat(guest.processes()).containsOnlyKeys(bystander.id());
  }

  @Test
  void theFilesOfCgroupV2AreReadToo() throws IOException {
    try (TestSandbox v2 = TestSandbox.start(TestSandbox.Option.HIDE_CGROUPS)) {
      String events = "printf 'oom 9\\noom_kill %d\\noom_group_kill 0\\n' $N > memory.events";
      Script count = Script.of(events + "; echo 64 > pids.max").in("/sys/fs/cgroup").as("root");
      assertThat(List.of("0", "1", "1"))
          .map(kills -> v2.run(count.with("N", kills)).exit().outOfMemory())
          .containsExactly(false, true, false);
      assertThat(v2.output("ulimit -Su")).isEqualTo("56\n");
    }
  }

  @Test
  void aForkBombLeavesRoomForOtherCommandsAndFiles() {
    Run bomb = sandbox.spawn(Script.perl(FILL + " print 'full'; sleep 600")).awaitOutput("full");
    assertThat(sandbox.output("echo alive")).isEqualTo("alive\n");
    assertThat(guest.files("user").list("/workspace", 10)).isEmpty();
    guest.stop(bomb.id(), SHORT);
    bomb.finish();
  }

  @Test
  void withNoProcessLeftTheGuestStillListsAttachesAndStops() {
    String bomb = "ulimit -Su hard; exec perl -e '$| = 1; " + FILL + " print q(full); sleep 600'";
    Run run = sandbox.spawn(Script.of(bomb)).awaitOutput("full").detach();
    assertRefused(NO_CAPACITY, "out of processes", () -> sandbox.spawn(Script.of("true")));
    assertRefused(NO_CAPACITY, "out of processes", () -> guest.files("root").stat("/"));

    assertThat(guest.processes().get(run.id()))
        .hasSize(100)
        .allMatch(child -> child.command().equals("perl"));
    Run again = new Run(run.id(), guest.attach(run.id(), run.cursor()));
    guest.stop(run.id(), SHORT);
    assertThat(again.finish().exit().stopped()).isTrue();
    assertThat(sandbox.output("echo alive")).isEqualTo("alive\n");
  }

  @Test
  void stopEndsABombThatIgnoresTermAndRefillsEveryPlaceInNewSessions() {
    String bomb = "use POSIX; $SIG{TERM} = 'IGNORE'; while (1) { $p = fork; setsid if $p eq '0' }";
    Run run = sandbox.spawn(Script.perl(bomb));
    eventually(() -> guest.processes().getOrDefault(run.id(), List.of()).size() == 100);
    guest.stop(run.id(), SHORT);
    assertThat(run.finish().exit().code()).isEqualTo(137);
    assertThat(guest.processes()).isEmpty();
  }
}
