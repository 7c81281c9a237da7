package dev.cubby.core.guest;

import static dev.cubby.core.guest.TestSandbox.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.ProcessEvent.Exited;
import dev.cubby.sdk.ProcessInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProcessTreeTest extends SandboxTestBase {
  /** A listener, a child that ignores TERM, and an orphan in a session of its own. */
  private static final String STUBBORN_FAMILY =
      """
      perl -MIO::Socket::IP -e '$SIG{TERM} = "IGNORE";
        $s = IO::Socket::IP->new(LocalPort => 8000, Listen => 5); open F, ">1"; sleep 600' &
      (trap '' TERM; touch 2; exec sleep 601) &
      (setsid bash -c 'trap "" TERM; touch 3; exec sleep 602' >/dev/null 2>&1 &)
      until [ -e 1 -a -e 2 -a -e 3 ]; do sleep 0.01; done
      echo ready; wait
      """;

  @Test
  void stopEndsTheWholeTreeAndNothingElse() throws IOException {
    Run bystander = sandbox.spawn(Script.of("exec sleep 700")).detach();
    Run run = sandbox.spawn(Script.of(STUBBORN_FAMILY)).awaitOutput("ready");
    guest.dial(8000).orElseThrow().close();

    guest.stop(run.id(), SHORT);
    Exited exit = run.exit();
    assertThat(exit).isEqualTo(new Exited(143, false, true, false, exit.runTime()));
    run.finish();
    assertThat(guest.dial(8000)).isEmpty();
    assertThat(guest.processes()).containsOnlyKeys(bystander.id());
  }

  @Test
  void aTimeoutEndsTheTreeWithNoServerAttachedAndKeepsTheOutput() {
    Duration limit = Duration.ofSeconds(2);
    Run run = sandbox.spawn(Script.of("echo step1;" + STUBBORN_FAMILY).limitedTo(limit)).detach();
    assertThat(sandbox.output("echo hi")).isEqualTo("hi\n");
    eventually(() -> guest.processes().isEmpty());

    Run later = new Run(run.id(), guest.attach(run.id(), OutputCursor.START)).finish();
    assertThat(later.stdout()).startsWith("step1\n");
    assertThat(later.exit()).isEqualTo(new Exited(143, true, false, false, later.exit().runTime()));
    assertThat(later.exit().runTime()).isGreaterThanOrEqualTo(limit);
  }

  @Test
  void aTimeoutSparesWhatAnExitedCommandLeftBehind() {
    Duration limit = Duration.ofMillis(800);
    Run server = sandbox.spawn(Script.of("sleep 600 >/dev/null 2>&1 &").limitedTo(limit));
    assertThat(server.exit().timedOut()).isFalse();
    assertThat(sandbox.run(Script.of("sleep 600").limitedTo(limit)).exit().timedOut()).isTrue();
    assertThat(commandsUnder(server)).containsExactly("sleep 600");

    guest.stop(server.id(), LONG);
    assertThat(server.finish().exit().stopped()).isFalse();
  }

  @Test
  void termComesOnceAndFirstEvenToAStoppedProcess() {
    Run run =
        sandbox.spawn(
            Script.perl(
                "$SIG{TERM} = sub { print 'term' }; print 'ready '; kill STOP => $$;"
                    + " select undef, undef, undef, 0.2; exit 5"));
    run.awaitOutput("ready");
    sandbox.output("until grep -q '(perl) T' /proc/*/stat; do sleep 0.01; done");
    guest.stop(run.id(), LONG);
    assertThat(run.finish().stdout()).isEqualTo("ready term");
    assertThat(run.exit().code()).isEqualTo(5);
  }

  @Test
  void aSecondStopCanShortenTheGrace() {
    Run run = sandbox.spawn(Script.of("trap '' TERM; echo ready; sleep 600")).awaitOutput("ready");
    guest.stop(run.id(), Duration.ofDays(1));
    guest.stop(run.id(), Duration.ZERO);
    assertThat(run.finish().exit().code()).isEqualTo(137);
  }

  @Test
  void theListHoldsOnlyTheCommandsOwnProcessesAndAtMostAHundred() {
    Run few = sandbox.spawn(Script.of("(setsid sleep 601 &); exec sleep 602")).detach();
    eventually(() -> commandsUnder(few).stream().sorted().toList().equals(sleeps(601, 602)));

    Run many = sandbox.spawn(Script.of("for i in {1..120}; do sleep 600 & done; echo ready; wait"));
    assertThat(commandsUnder(many.awaitOutput("ready").detach())).hasSize(100);
  }

  @Test
  void killingByCommandTextHitsNoneOfTheGuest() {
    Run run = sandbox.spawn(Script.of("echo ready; sleep 600 # node-marker; true"));
    run.awaitOutput("ready");
    String others = "for p in /proc/[0-9]*; do cat $p/comm $p/cmdline; echo; done | tr -d '\\0'";
    assertThat(sandbox.output(Script.of(others).as("root")).lines())
        .filteredOn(line -> line.contains("guest"))
        .isNotEmpty()
        .containsOnly("guest", "/run/cubby/guest");
    run.detach();
  }

  @Test
  void aCommandThatKillsEverythingStillReportsAndCanBeStopped() {
    Run victim = sandbox.spawn(Script.of("echo ready; sleep 600")).awaitOutput("ready");
    Run killer = sandbox.spawn(Script.of("kill -9 -1; (setsid sleep 603 &); exit 9").as("root"));
    assertThat(killer.exit().code()).isEqualTo(9);
    assertThat(victim.finish().exit().code()).isEqualTo(137);

    eventually(() -> commandsUnder(killer).equals(sleeps(603)));
    guest.stop(killer.id(), SHORT);
    killer.finish();
    assertThat(guest.processes()).isEmpty();
  }

  @Test
  void aTreeWhoseSubreaperWasKilledStillEndsWhole() {
    Run run = sandbox.spawn(Script.of("kill -9 $PPID;" + STUBBORN_FAMILY).as("root"));
    guest.stop(run.awaitOutput("ready").id(), SHORT);
    assertThat(run.finish().exit().code()).isEqualTo(143);
    assertThat(sandbox.output("cat /proc/[0-9]*/comm")).doesNotContain("sleep", "perl");
  }

  @Test
  void noOtherSignalUpsetsTheGuestOrASubreaper() {
    String script = "for s in TERM INT HUP 34 STOP; do kill -$s 1 $PPID; done; kill -9 1; exit 6";
    assertThat(sandbox.run(Script.of(script).as("root")).exit().code()).isEqualTo(6);
  }

  private List<String> commandsUnder(Run run) {
    return guest.processes().getOrDefault(run.id(), List.of()).stream()
        .map(ProcessInfo.Child::command)
        .toList();
  }

  private static List<String> sleeps(Integer... seconds) {
    return List.of(seconds).stream().map(count -> "sleep " + count).toList();
  }
}
