package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.TerminalSize;
import dev.cubby.sdk.Written;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommandTest extends SandboxFixture {
  private static final String THREE_CHILDREN =
      """
      python3 -m http.server 8123 2>/dev/null &
      (trap '' TERM; exec sleep 701) &
      setsid sleep 702 &
      wait
      """;

  @Test
  void aChildThatHoldsThePipeLivesOnAndCanBeListedAndStopped() {
    ExecResult result =
        succeeded(sandbox().exec("(while :; do echo tick; sleep 0.1; done) & echo started"));
    assertThat(result.stdout()).contains("started\n");
    ProcessClient process = sandbox().process(result.execId());
    String latest = process.output(null, Duration.ZERO).cursor();
    assertThat(process.output(latest, PATIENCE).stdout()).contains("tick");
    assertThat(sandbox().processes().processes().getFirst().children()).isNotEmpty();
    assertThat(process.stopDryRun().message()).contains("would end");

    assertThat(process.stop().exitCode()).isZero();
    assertThat(sandbox().processes().processes().getFirst().children()).isEmpty();
  }

  @Test
  void aServerStartedWithAnAmpersandKeepsServingAndLogging() {
    String server =
        succeeded(sandbox().exec("echo hello > page; python3 -m http.server 8000 & echo started"))
            .execId();
    assertThat(run("curl -sS --retry 20 --retry-delay 1 --retry-connrefused localhost:8000/page"))
        .isEqualTo("hello\n");
    await()
        .untilAsserted(() ->
            assertThat(sandbox().process(server).await(Duration.ZERO).stderr())
                .contains("GET /page"));
  }

  @Test
  void aBackgroundCommandReturnsOnceItIsReadyOrHasFailed() {
    ExecResult byPort =
        exec(shell("sleep 0.3; exec python3 -m http.server -b ::1 8001").readyPort(8001));
    assertThat(List.of(byPort.ready(), byPort.stillRunning())).containsOnly(true);
    assertThat(byPort.bgId()).isEqualTo(byPort.execId());
    assertThat(run("curl -s -o /dev/null -w '%{http_code}' '[::1]:8001'")).isEqualTo("200");

    assertThat(
            exec(shell("printf 'now \\033[1mlis'; sleep 0.2; echo tening; sleep 600")
                    .readyLog("now listening"))
                .ready())
        .isTrue();
    ExecResult failed = exec(shell("echo broken >&2; exit 2").readyPort(8002));
    assertThat(failed.ready()).isFalse();
    assertThat(failed.stderr() + failed.exitCode()).isEqualTo("broken\n2");
  }

  @Test
  void anEarlierServersPortDoesNotMakeANewOneReady() {
    ExecRequest.Builder server = shell("python3 -m http.server 8003").readyPort(8003);
    assertThat(exec(server).message()).isNull();
    assertThat(exec(server).message()).contains("Port 8003 was open before");
    assertThat(sandbox().exec("pkill -f http.server; sleep 5").message()).contains("own line");
  }

  @Test
  void standardInputEndsAtOnceOrDeliversAllAndNeverHangs() {
    String megabyte = "x".repeat(1 << 20);
    assertThat(run("cat")).isEmpty();
    assertThat(exec(shell("wc -c").stdin(megabyte)).stdout()).isEqualTo("1048576\n");
    assertThat(succeeded(exec(shell("true").stdin(megabyte))).stderr()).isEmpty();
    succeeded(exec(shell("true").keepStdinOpen(true)));
  }

  @Test
  void inputThatNobodyReadsCannotFillTheServersMemory() {
    ExecRequest.Builder deaf = shell("sleep 600").stdin("x".repeat(5 << 20)).background(true);
    List<String> waiting = new ArrayList<>();
    // The room for it is a part of the heap, which is larger in a cluster.
    Problem full =
        refusal(() -> Stream.generate(() -> exec(deaf).execId()).limit(100).forEach(waiting::add));
    assertThat(full.code()).isEqualTo(ErrorCode.NO_CAPACITY);
    assertThat(waiting).isNotEmpty();
    waiting.forEach(execId -> sandbox().process(execId).stop());
    await().ignoreException(CubbyException.class).until(() -> exec(deaf).stillRunning());
  }

  @Test
  void noPagerHoldsACommand() {
    run(
        "git init -q . && for i in $(seq 30); do git -c user.name=t -c user.email=t@example.test"
            + " commit -q --allow-empty -m \"change $i\"; done");
    assertThat(run("git log")).endsWith("change 1\n");
    assertThat(succeeded(exec(shell("git log").terminal(new TerminalSize(24, 80)))).stdout())
        .endsWith("change 1\n");
    assertThat(run("echo after")).isEqualTo("after\n");
  }

  @Test
  void endingTheShellHarmsNoLaterCommand() {
    Map.of("echo bye; exit 7", 7, "set -e; false", 1, "exec true", 0, "kill -9 $$", 137)
        .forEach((cmd, code) -> {
          assertThat(sandbox().exec(cmd).exitCode()).isEqualTo(code);
          assertThat(run("echo alive")).isEqualTo("alive\n");
        });
  }

  @Test
  void aTimeoutAndAStopEachEndTheWholeTreeAndNothingElse() {
    String bystander = exec(shell("sleep 900").background(true)).execId();
    ExecResult timed = exec(shell(THREE_CHILDREN).timeout(Duration.ofSeconds(4)).readyPort(8123));
    assertThat(sandbox().process(timed.execId()).await(PATIENCE).timedOut()).isTrue();
    await().untilAsserted(this::assertChildrenAreGone);

    ExecResult again = exec(shell(THREE_CHILDREN).readyPort(8123));
    assertThat(again.ready()).isTrue();
    assertThat(sandbox().process(again.execId()).stop().status()).isEqualTo(ProcessStatus.STOPPED);
    assertChildrenAreGone();
    assertThat(sandbox().process(bystander).await(Duration.ZERO).stillRunning()).isTrue();
  }

  @Test
  void aTimeoutKeepsTheOutputSoFarAndBlocksNoOtherCommand() {
    ExecResult slow =
        exec(shell("echo step1; sleep 600").timeout(Duration.ofSeconds(3)).waitUpTo(Duration.ZERO));
    assertThat(run("echo hi")).isEqualTo("hi\n");
    assertThat(sandbox().process(slow.execId()).await(Duration.ZERO).stillRunning()).isTrue();

    ExecResult ended = sandbox().process(slow.execId()).await(PATIENCE);
    assertThat(ended.status()).isEqualTo(ProcessStatus.TIMED_OUT);
    assertThat(ended.stdout()).isEqualTo("step1\n");
  }

  @Test
  void stoppingTheSandboxEndsItsCommandsAndSaysSo() {
    String running = exec(shell("sleep 600").waitUpTo(Duration.ZERO)).execId();
    assertThat(sandbox().stopDryRun().wouldLose()).contains("every file");
    assertThat(sandbox().stop().status()).isEqualTo(SandboxStatus.TERMINATED);

    ExecResult result = sandbox().process(running).await(PATIENCE);
    assertThat(result.status()).isEqualTo(ProcessStatus.STOPPED);
    assertThat(result.message()).contains("ended with its sandbox");
    assertThat(refusal(() -> sandbox().exec("true")).code()).isEqualTo(ErrorCode.ENDED);
  }

  @Test
  void aForegroundCommandHoldsOffTheIdleTimeoutAndLookingDoesNot() {
    SandboxClient idling =
        sandbox(start(StartRequest.builder().idleTimeout(Duration.ofSeconds(2))));
    succeeded(idling.exec("sleep 3.5"));
    succeeded(
        idling
            .process(idling.exec(shell("sleep 3.5").background(true).build()).execId())
            .await(PATIENCE));
    await()
        .untilAsserted(() -> assertThat(idling.status().status()).isEqualTo(SandboxStatus.EXPIRED));
  }

  @Test
  void everyActIsAStep() {
    ExecResult failed = exec(shell("exit 1").note("try it"));
    Written written = sandbox().files().write("a.txt", new byte[1]);
    List<Step> steps = sandbox().status().steps();
    assertThat(steps)
        .map(step -> step.kind() + " " + step.ok() + " " + step.actor())
        .containsExactly("start true owner", "exec false owner", "upload true owner");
    assertThat(steps.get(1))
        .extracting(Step::id, Step::summary, Step::note, Step::execId)
        .containsExactly(failed.stepId(), "exit 1", "try it", failed.execId());
    assertThat(steps.get(2).id()).isEqualTo(written.stepId());
  }

  @Test
  void twentyCallersOfOneNameShareASandboxAndAllRunAtOnce() throws Exception {
    Callable<String> caller =
        () ->
            sandbox(start(StartRequest.builder().name("shared/100% 名").goal("one")))
                .exec("echo $CUBBY_SANDBOX_ID")
                .stdout();
    Set<String> seen = new HashSet<>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<String> reply : threads.invokeAll(Collections.nCopies(20, caller))) {
        seen.add(reply.get());
      }
    }
    assertThat(seen).containsExactly(sandbox("shared/100% 名").status().id() + "\n");
  }

  private void assertChildrenAreGone() {
    assertThat(run("ps -eo args")).doesNotContain("sleep 70", "http.server");
    assertThat(sandbox().exec("curl -s localhost:8123").exitCode()).isEqualTo(7);
  }
}
