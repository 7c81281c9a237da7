package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedInstallation.class)
class CliRunTest {
  private final TestInstallation cubby;
  private final CubbyClient project;
  private final String key;

  /** A project of its own shows which sandboxes each run made. */
  CliRunTest(TestInstallation cubby) {
    this.cubby = cubby;
    key =
        cubby.client().createKey(new KeyRequest("run", null, "run-" + UUID.randomUUID())).secret();
    project = CubbyClient.create(cubby.url(), key);
  }

  @AfterEach
  void noSandboxIsLeft() {
    try (project) {
      assertThat(project.list(false, null).sandboxes()).isEmpty();
    }
  }

  @Test
  void passesInputOutputAndExitCodeThrough() {
    Outcome outcome = Outcome.of(run("--", "tr a-z A-Z; echo why >&2; exit 3"), "hello");

    assertThat(outcome).isEqualTo(new Outcome(3, "HELLO", "why\n"));
    assertThat(project.list(true, null).sandboxes())
        .extracting(Sandbox::status)
        .containsExactly(SandboxStatus.TERMINATED);
  }

  @Test
  void everyByteSurvivesInBothDirections(@TempDir Path folder) throws Exception {
    byte[] bytes = new byte[20_000_000];
    new Random(1).nextBytes(bytes);
    Path in = Files.write(folder.resolve("in"), bytes);
    Path out = folder.resolve("out");

    Process cat = run("--", "cat").redirectInput(in.toFile()).redirectOutput(out.toFile()).start();

    assertThat(cat.waitFor()).isZero();
    assertThat(Files.mismatch(in, out)).isEqualTo(-1);
  }

  @Test
  void severalWordsReachTheProgramUntouched() {
    Outcome outcome =
        Outcome.of(
            run("printf", "[%s]", "$HOME", "a b", "", "--json", "--", "-t", "@/etc/hostname", "日"));

    assertThat(outcome.succeeded().stdout())
        .isEqualTo("[$HOME][a b][][--json][--][-t][@/etc/hostname][日]");
  }

  @Test
  void doesNotWaitForItsOwnStdin() throws IOException {
    try (var run = new Conversation(run("--", "true"))) {
      assertThat(run.exitCode()).isZero();
    }
  }

  @Test
  void inputThatTheCommandNeverReadsIsNoError() {
    assertThat(inPipeline("yes | \"$@\"", "--", "head -1; exit 7"))
        .isEqualTo(new Outcome(7, "y\n", ""));
  }

  @Test
  void endsQuietlyWhenItsReaderLeaves() {
    assertThat(inPipeline("\"$@\" | head -1; exit ${PIPESTATUS[0]}", "--", "yes"))
        .isEqualTo(new Outcome(141, "y\n", ""));
  }

  @Test
  void ctrlCStopsTheSandbox() throws IOException {
    ProcessBuilder command = run("--", "echo started; sleep 600");
    // A test run that was started in the background inherits SIGINT as ignored.
    command.command().addAll(0, List.of("env", "--default-signal=INT"));
    try (var run = new Conversation(command)) {
      run.expect("started");
      assertThat(project.list(false, null).sandboxes()).hasSize(1);

      run.signal("INT");

      assertThat(run.exitCode()).isEqualTo(130);
      assertThat(run.output()).isEqualTo("started\n");
    }
  }

  @Test
  void killedRunLeavesASandboxThatExpires() throws IOException {
    try (var run = new Conversation(run("--", "echo started; sleep 600"))) {
      run.expect("started");
      SandboxClient sandbox =
          project.sandbox(project.list(false, null).sandboxes().getFirst().id());

      run.signal("KILL");

      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> sandbox.processes().processes().getFirst().status() == ProcessStatus.STOPPED);
      assertThat(sandbox.status().idleExpiresAt()).isNotNull();
      sandbox.stop();
    }
  }

  @Test
  void timeoutKeepsTheOutputAndExitsWith124() {
    Outcome outcome = Outcome.of(run("--timeout", "2s", "--", "echo step1; sleep 600"));

    assertThat(outcome.exitCode()).isEqualTo(124);
    assertThat(outcome.stdout()).isEqualTo("step1\n");
    assertThat(outcome.stderr()).startsWith("cubby: ");
  }

  @Test
  void cubbysOwnFailureExitsWith125() {
    Outcome outcome = Outcome.of(run("--cwd", "/no/such", "--", "true"));

    assertThat(outcome.exitCode()).isEqualTo(125);
    assertThat(outcome.stderr()).contains("/no/such").hasLineCount(2);
    assertThat(Outcome.of(run("--sise", "2", "--", "true")).exitCode()).isEqualTo(125);
  }

  @Test
  void jsonGivesTheResultInPlaceOfTheOutput() {
    Outcome outcome = Outcome.of(run("--json", "-e", "A=b=c", "--", "echo $A; cat; exit 4"), "in");

    assertThat(outcome.exitCode()).isEqualTo(4);
    assertThat(Json.MAPPER.readValue(outcome.stdout(), ExecResult.class).stdout())
        .isEqualTo("b=c\nin");
  }

  @Test
  void terminalIsGivenOnRequestEvenToAScript() {
    assertThat(Outcome.of(run("-t", "--", "stty size; cat")).succeeded().stdout())
        .isEqualTo("24 80\r\n");
  }

  private Outcome inPipeline(String pipeline, String... args) {
    ProcessBuilder command = run(args);
    command
        .command()
        .addAll(0, List.of("env", "--default-signal=PIPE", "bash", "-c", pipeline, "bash"));
    return Outcome.of(command);
  }

  private ProcessBuilder run(String... args) {
    ProcessBuilder command = cubby.command("run");
    command.command().addAll(List.of(args));
    command.environment().put("CUBBY_API_KEY", key);
    return command;
  }
}
