package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.StopResult;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Freezing, parking and waking by call. */
class RestingTest extends UndoFixture {
  private static final int CALLERS = 20;

  @AutoClose private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  @Test
  void eachCallIsSafeToRepeatAndLookingWakesNothing() {
    assertThat(List.of(sandbox().freeze(), sandbox().freeze(), sandbox().status()))
        .extracting(Sandbox::status)
        .containsOnly(SandboxStatus.FROZEN);
    assertThat(refusal(() -> sandbox().files().onlyLooking().list(".", 0, null)).code())
        .isEqualTo(ErrorCode.CONFLICT);
    assertThat(List.of(sandbox().park(), sandbox().park(), sandbox().freeze(), sandbox().status()))
        .extracting(Sandbox::status)
        .containsOnly(SandboxStatus.PARKED);
    assertThat(List.of(sandbox().wake(), sandbox().wake()))
        .extracting(Sandbox::status)
        .containsOnly(SandboxStatus.READY);
    assertThat(steps()).extracting(Step::kind).containsExactly("start", "freeze", "park", "wake");

    sandbox().freeze();
    assertThat(sandbox().stop().status()).isEqualTo(SandboxStatus.TERMINATED);
    assertThat(refusal(sandbox()::wake).code()).isEqualTo(ErrorCode.ENDED);
  }

  @Test
  void aFrozenJobStandsStillThenDeliversAllItsOutputByTheRightClock() {
    exec(
        shell("echo ticking; while :; do date +%s%3N >> ticks; sleep 0.02; done")
            .readyLog("ticking"));
    ExecResult job = exec(shell("echo before; read line; seq 6000; echo $line").readyLog("before"));

    sandbox().freeze();
    long frozenAt = System.currentTimeMillis();
    patiently().until(() -> System.currentTimeMillis() > frozenAt + 1000);
    long wokenAt = System.currentTimeMillis();
    sandbox().process(job.execId()).input(new ProcessInputRequest("marker\n", true));

    ByteArrayOutputStream reattached = new ByteArrayOutputStream();
    succeeded(
        sandbox().process(job.execId()).stream(
            job.cursor(), true, event -> reattached.writeBytes(event.data())));
    assertThat(reattached.toString(UTF_8)).isEqualTo(numbers(1, 6000) + "marker\n");
    assertThat(Long.parseLong(run("date +%s%3N").strip()))
        .isBetween(wokenAt, System.currentTimeMillis());
    List<Long> ticks =
        patiently()
            .until(
                () -> run("touch ticks; cat ticks").lines().map(Long::valueOf).toList(),
                all -> all.stream().anyMatch(tick -> tick > wokenAt));
    assertThat(ticks).noneMatch(tick -> tick > frozenAt && tick < wokenAt);
  }

  @Test
  void aJobThatParkingEndedSaysSoAndSoDoesTheNextCommand() {
    String job = exec(shell("echo before; sleep 600").readyLog("before")).execId();

    sandbox().park();

    ExecResult ended = sandbox().process(job).await(PATIENCE);
    assertThat(ended.stdout()).isEqualTo("before\n");
    assertThat(ended.message()).contains("Parked", "processes were ended");
    assertThat(sandbox().exec("true").message()).contains("processes were lost");
  }

  @Test
  void afterCubbyDownSandboxesAreParkedWithTheirFilesAndCheckpoints() {
    Step first = step("echo one > file");
    run("echo two > file");
    sandbox().save(name);
    String frozen = fork(new ForkRequest(null, 1, null, null)).getFirst();
    runIn(frozen, "echo frozen > file");
    sandbox(frozen).freeze();

    cubby.down();
    cubby.up();

    assertThat(List.of(id, frozen))
        .map(each -> sandbox(each).status().status())
        .containsOnly(SandboxStatus.PARKED);
    assertThat(runIn(frozen, "cat file")).isEqualTo("frozen\n");
    assertThat(run("cat file")).isEqualTo("two\n");
    sandbox().rewind(first.id());
    assertThat(run("cat file")).isEqualTo("one\n");
    assertThat(runIn(start(request().snapshot(name)), "cat file")).isEqualTo("two\n");
  }

  @Test
  void manyStartsOfOneNameGetOneWorkingSandboxFromAnyState() {
    sandbox().save(name); // A start from a snapshot is recorded even while the worker is stalled.
    id = theOneSandbox(startAllAtOnce(), 1);

    sandbox().park();
    assertThat(theOneSandbox(startAllAtOnce(), 0)).isEqualTo(id);
    sandbox().freeze();
    assertThat(theOneSandbox(startAllAtOnce(), 0)).isEqualTo(id);
    assertThat(run("wc -l < callers")).isEqualTo(3 * CALLERS + "\n");

    Runnable resume = cubby.pause(Part.WORKER);
    CompletableFuture<StopResult> stop;
    List<CompletableFuture<Sandbox>> starts;
    try {
      stop = CompletableFuture.supplyAsync(sandbox()::stop, threads);
      patiently().until(() -> steps().getLast().kind().equals("stop"));
      starts = startAllAtOnce();
      patiently()
          .until(() ->
              cubby.client().list(false, null).sandboxes().stream()
                  .anyMatch(each -> name.equals(each.name()) && !each.id().equals(id)));
    } finally {
      resume.run();
    }
    String successor = theOneSandbox(starts, 1);
    assertThat(stop.join().id()).isEqualTo(id).isNotEqualTo(successor);
    assertThat(runIn(successor, "wc -l < callers")).isEqualTo(CALLERS + "\n");
  }

  /** Each caller also runs a command as soon as it has its answer. */
  private List<CompletableFuture<Sandbox>> startAllAtOnce() {
    Supplier<Sandbox> caller =
        () -> {
          Sandbox sandbox =
              cubby
                  .client()
                  .start(StartRequest.builder().name(name).snapshot(name).size(0.5).build());
          runIn(adopt(sandbox.id()), "echo >> callers");
          return sandbox;
        };
    return Stream.generate(() -> CompletableFuture.supplyAsync(caller, threads))
        .limit(CALLERS)
        .toList();
  }

  private static String theOneSandbox(List<CompletableFuture<Sandbox>> starts, int created) {
    List<Sandbox> answers = starts.stream().map(CompletableFuture::join).toList();
    assertThat(answers).filteredOn(Sandbox::created).hasSize(created);
    assertThat(answers).extracting(Sandbox::id).containsOnly(answers.getFirst().id());
    return answers.getFirst().id();
  }
}
