package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.Execution.State;
import dev.cubby.sdk.ExportRequest;
import dev.cubby.sdk.ExportResult;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Profile;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules of executions, which hold in any sandbox that has Node. */
@Tag("slow")
class ExecutionTest extends SandboxFixture {
  private static final String UNTIL_RELEASED =
      "echo early; until [ -e go ]; do sleep 0.05; done; echo late >&2";

  @Test
  void twentyRepeatsOfAKeyRunOnceAndNoneIsRefusedAsBusy() throws Exception {
    String key = UUID.randomUUID().toString();
    StartRequest start = StartRequest.builder().key(key).exclusive(true).size(0.5).build();
    ExecuteRequest job =
        ExecuteRequest.program("sh", "-c", "echo ran >> runs; sleep 1").key("first").build();

    List<Execution> replies;
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      Callable<Execution> attempt = () -> sandbox(adopt(cubby.client().start(start).id())).run(job);
      replies =
          threads.invokeAll(Collections.nCopies(20, attempt)).stream()
              .map(Future::resultNow)
              .toList();
    }

    assertThat(replies).containsOnly(replies.getFirst());
    SandboxClient box = sandbox(replies.getFirst().sandboxId());
    assertThat(box.files().read("runs")).asString().isEqualTo("ran\n");
    for (Problem other :
        List.of(
            refusal(() -> box.execute(ExecuteRequest.program("true").key("first").build())),
            refusal(() -> cubby.client().start(start.toBuilder().goal("other").build())))) {
      assertThat(other.code()).isEqualTo(ErrorCode.CONFLICT);
      assertThat(other.message()).contains("already used with other input");
    }
    box.stop();
    assertThat(box.execute(job)).isEqualTo(replies.getFirst());
    assertThat(cubby.client().start(start).status()).isEqualTo(SandboxStatus.TERMINATED);
  }

  @Test
  void anExclusiveSandboxRefusesEveryOtherJobUntilItsOwnHasEnded() {
    SandboxClient box = sandbox(start(StartRequest.builder().exclusive(true)));
    box.files().write("a", new byte[1]);
    Execution running = box.execute(ExecuteRequest.program("sleep", "600").build());

    assertThat(
            List.of(
                refusal(() -> box.run("1")),
                refusal(() -> box.exec("true")),
                refusal(() -> box.files().read("a")),
                refusal(() -> box.files().write("b", new byte[1])),
                refusal(() -> box.files().export(ExportRequest.of("a")))))
        .allMatch(problem ->
            problem.code() == ErrorCode.BUSY && problem.message().contains(running.id()));
    assertThat(box.execution(running.id()).cancelDryRun().wouldLose()).contains("would stay");
    assertThat(box.execution(running.id()).cancel().state()).isEqualTo(State.CANCELLED);
    assertThat(box.run("process.exit(3)"))
        .extracting(Execution::state, Execution::exitCode)
        .containsExactly(State.FAILED, 3);

    box.exec(ExecRequest.shell("sleep 600").waitUpTo(Duration.ZERO).build());
    assertThat(refusal(() -> box.run("1")).message()).contains("busy with the command");
  }

  @Test
  void aTimeoutOrACancelEndsOnlyASandboxThatAskedForThat() {
    ExecuteRequest slow =
        ExecuteRequest.program("sh", "-c", "echo so far; sleep 600")
            .timeout(Duration.ofSeconds(1))
            .build();
    assertThat(sandbox().run(slow))
        .extracting(Execution::state, Execution::stdout)
        .containsExactly(State.TIMED_OUT, "so far\n");
    assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.READY);

    SandboxClient timed = sandbox(start(StartRequest.builder().terminateOnAbort(true)));
    assertThat(timed.run("throw new Error()").state()).isEqualTo(State.FAILED);
    assertThat(timed.run(slow).reason()).contains("its timeout", "ended its sandbox");
    assertThat(timed.status().statusReason()).contains("timed out");

    SandboxClient cancelled = sandbox(start(StartRequest.builder().terminateOnAbort(true)));
    cancelled.execution(cancelled.run("1").id()).cancel();
    cancelled
        .execution(cancelled.execute(ExecuteRequest.program("sleep", "600").build()).id())
        .cancel();
    assertThat(cancelled.status().status()).isEqualTo(SandboxStatus.TERMINATED);
    assertThat(refusal(() -> cancelled.run("1")).code()).isEqualTo(ErrorCode.ENDED);
  }

  @Test
  void aCancelEndsASandboxWhoseGuestHasStalled() {
    SandboxClient box = sandbox(start(StartRequest.builder().terminateOnAbort(true)));
    String marker = "sleep 600." + Math.abs((long) id.hashCode());
    Execution stuck = box.execute(ExecuteRequest.program("sh", "-c", "exec " + marker).build());
    ProcessHandle sleeper =
        patiently().until(() -> running(marker), Optional::isPresent).orElseThrow();
    long guest = sleeper.parent().flatMap(ProcessHandle::parent).orElseThrow().pid();
    Outcome.of("kill", "-STOP", Long.toString(guest)).succeeded();

    box.execution(stuck.id()).cancel();

    assertThat(box.execution(stuck.id()).await().reason())
        .contains("did not confirm", "ended its sandbox");
    patiently().until(() -> !sleeper.isAlive());
  }

  @Test
  void aRepeatedExportJoinsTheOneThatHoldsAnExclusiveSandbox() {
    SandboxClient box = sandbox(start(StartRequest.builder().exclusive(true)));
    succeeded(box.exec("mkdir out; head -c 60M /dev/urandom > out/noise"));
    ExportRequest request = new ExportRequest(List.of("out"), null, 0.0);

    ExportResult first = box.files().export(request);

    assertThat(box.files().export(request).exportId()).isEqualTo(first.exportId());
    assertThat(box.files().awaitExport(first.exportId(), PATIENCE).artifacts()).hasSize(1);
    assertThat(box.run("1").state()).isEqualTo(State.SUCCEEDED);
  }

  private static Optional<ProcessHandle> running(String line) {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").endsWith("/" + line))
        .findFirst();
  }

  @Test
  void outputIsCappedAndTheSourceIsNeverShown() {
    Execution exact =
        sandbox().run("\uFEFF/* a secret */\r\nprocess.stdout.write('日'.repeat(21845) + '.');");
    Execution over = sandbox().run(ExecuteRequest.program("seq", "100000").build());

    assertThat(exact.truncated()).isFalse();
    assertThat(exact.stdout().getBytes(UTF_8)).hasSize(64 << 10);
    assertThat(over.truncated()).isTrue();
    assertThat(sandbox().executions(null).executions())
        .extracting(Execution::truncated)
        .containsExactly(true, false);
    assertThat(over.stdout())
        .startsWith("1\n2\n")
        .contains("bytes omitted")
        .endsWith("100000\n")
        .hasSizeLessThan(66_000);
    assertThat(
            List.of(
                    sandbox().status(),
                    sandbox().processes().processes(),
                    sandbox().executions(null))
                .toString())
        .contains("An ES module")
        .doesNotContain("a secret");
    assertThat(sandbox().run(ExecuteRequest.program("echo", "$HOME; a b").build()).stdout())
        .isEqualTo("$HOME; a b\n");
  }

  @Test
  void aStreamShowsOutputWhileItRunsAndGoesOnOverARestartOfTheServer() {
    try (CubbyClient patient = CubbyClient.create(cubby.url(), cubby.key(), PATIENCE)) {
      SandboxClient box = patient.sandbox(id);
      StringBuilder seen = new StringBuilder();

      Execution ended =
          box
              .execution(
                  box.execute(ExecuteRequest.program("sh", "-c", UNTIL_RELEASED).build()).id())
              .stream(event -> {
                if (seen.isEmpty()) {
                  cubby.restart(TestInstallation.Part.SERVER);
                  run("touch go");
                }
                seen.append(Json.name(event.stream()))
                    .append(' ')
                    .append(new String(event.data(), UTF_8));
              });

      assertThat(seen).hasToString("stdout early\nstderr late\n");
      assertThat(ended.state()).isEqualTo(State.SUCCEEDED);
    }
  }

  @Test
  void anExecutionQueuesUntilItsSandboxIsReadyAlsoOverARestart() {
    sandbox().park();
    List<Execution> queued = new ArrayList<>();
    Runnable resume = cubby.pause(TestInstallation.Part.WORKER);
    try {
      queued.add(sandbox().execute(ExecuteRequest.module("console.log(6 * 7)").build()));
      queued.add(sandbox().execute(ExecuteRequest.program("touch", "never").build()));
      assertThat(sandbox().execution(queued.getLast().id()).cancel().state())
          .isEqualTo(State.CANCELLED);
      cubby.kill(TestInstallation.Part.SERVER);
    } finally {
      resume.run();
    }
    patiently().until(cubby::isHealthy);

    assertThat(queued).extracting(Execution::state).containsOnly(State.QUEUED);
    assertThat(sandbox().execution(queued.getFirst().id()).await().stdout()).isEqualTo("42\n");
    assertThat(run("ls")).isEmpty();
  }

  @Test
  void eachFaultyRequestNamesItsOwnFault() {
    Map<String, ThrowingCallable> calls =
        Map.of(
            "ttlSeconds is zero",
                () ->
                    cubby
                        .client()
                        .start(
                            StartRequest.builder()
                                .profile(Profile.BROWSER)
                                .ttl(Duration.ZERO)
                                .build()),
            "ttlSeconds is negative",
                () -> start(StartRequest.builder().ttl(Duration.ofSeconds(-5))),
            "timeoutMs is zero",
                () -> sandbox().run(ExecuteRequest.module("1").timeout(Duration.ZERO).build()),
            "timeoutMs is negative",
                () ->
                    sandbox()
                        .run(ExecuteRequest.module("1").timeout(Duration.ofMillis(-1)).build()),
            "has neither", () -> sandbox().run(ExecuteRequest.program().build()),
            "has both",
                () -> sandbox().run(new ExecuteRequest(null, "1", List.of("ls"), null, null)),
            "code is over 1 MiB", () -> sandbox().run("1".repeat((1 << 20) + 1)),
            "has no execution", () -> sandbox().execution("exe_other").get());

    calls.forEach((words, call) -> assertThat(refusal(call).message()).contains(words));
    assertThat(sandbox().executions(null).executions()).isEmpty();
  }

  @Test
  void theCommandLineRunsAModuleAndExitsAsItDoes(@TempDir Path folder) throws IOException {
    Path module =
        Files.writeString(folder.resolve("job.mjs"), "console.log('out'); process.exitCode = 7;");

    Outcome ran = cubby.run("execution", "run", id, "--module", module.toString());

    assertThat(ran.stdout()).isEqualTo("out\n");
    assertThat(ran.exitCode()).isEqualTo(7);
    assertThat(cubby.run("execution", "ls", id).succeeded().stdout()).containsPattern("failed +7");
    assertThat(cubby.run("usage").succeeded().stdout()).containsPattern("Executions +[1-9]");
  }
}
