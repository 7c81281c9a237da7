package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.ProcessClient;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** An installation with limits small enough to reach. */
@ExtendWith(SharedInstallation.class)
@Tag("slow")
class SettingsInForceTest {
  private static TestInstallation cubby;
  private SandboxClient sandbox;

  @BeforeAll
  static void up() {
    cubby =
        TestInstallation.start(
            Map.of(
                "pool.size", "0",
                "exec.timeout", "2s",
                "exec.max-concurrent", "2",
                "disk.driver", "directory",
                "sandbox.disk", "32 MiB",
                "sandbox.disk-poll", "200ms",
                "files.max-transfer", "1 MiB",
                "capacity.sandboxes", "1",
                "capacity.queue", "1"));
  }

  @AfterAll
  static void down() {
    cubby.close();
  }

  @BeforeEach
  void startSandbox() {
    sandbox =
        cubby
            .client()
            .sandbox(cubby.client().start(StartRequest.builder().env("V", "mine").build()).id());
  }

  @AfterEach
  void stopSandbox() {
    sandbox.stop();
  }

  @Test
  void aBackgroundServerOutlivesTheForegroundTimeout() {
    String server = sandbox.exec(shell("sleep 600").background(true).build()).execId();
    assertThat(sandbox.exec("sleep 600").timedOut()).isTrue();
    assertThat(sandbox.process(server).await(Duration.ofMillis(200)).stillRunning()).isTrue();
  }

  @Test
  void oneCommandTooManyIsRefused() {
    IntStream.range(0, 2).forEach(_ -> sandbox.exec(shell("sleep 600").background(true).build()));
    assertThat(SandboxFixture.refusal(() -> sandbox.exec("true")).message()).contains("2 commands");
  }

  @Test
  void aSandboxThatOutgrowsItsDiskIsStoppedAndRecoversByDeleting() {
    String filler =
        sandbox
            .exec(
                shell("while :; do head -c 4000000 /dev/zero >> filler; sleep 0.05; done")
                    .background(true)
                    .build())
            .execId();
    assertThat(sandbox.process(filler).await(SandboxFixture.PATIENCE).message())
        .contains("disk is full", "32 MiB");
    assertThat(SandboxFixture.refusal(() -> sandbox.files().write("more", new byte[1])).code())
        .isEqualTo(ErrorCode.TOO_LARGE);

    await().until(() -> Objects.equals(sandbox.exec("rm -f filler").exitCode(), 0));
    await()
        .ignoreException(CubbyException.class)
        .until(() -> sandbox.files().write("more", new byte[1]).size() == 1);
  }

  @Test
  void aTransferOverTheLimitIsRefusedWithIt() {
    sandbox.exec("echo old > file; head -c 2000000 /dev/zero > large");
    assertThat(
            SandboxFixture.refusal(() -> sandbox.files().write("file", new byte[1_100_000]))
                .message())
        .contains("1 MiB");
    assertThat(SandboxFixture.refusal(() -> sandbox.files().read("large")).message())
        .contains("1 MiB");
    assertThat(sandbox.exec("cat file").stdout()).isEqualTo("old\n");
  }

  @Test
  void aStartWaitsForRoomAndTheNextIsRefused() {
    Sandbox queued = cubby.client().start(StartRequest.builder().waitUpTo(Duration.ZERO).build());
    assertThat(queued.status()).isEqualTo(SandboxStatus.QUEUED);
    assertThat(
            SandboxFixture.refusal(() -> cubby.client().start(StartRequest.builder().build()))
                .code())
        .isEqualTo(ErrorCode.NO_CAPACITY);
    sandbox.stop();
    sandbox = cubby.client().sandbox(queued.id());
    assertThat(sandbox.exec("echo in").stdout()).isEqualTo("in\n");
  }

  @Test
  void downEndsOnlyItsOwnProcessesAndVariablesOutlastThem(TestInstallation other) {
    SandboxClient bystander =
        other.client().sandbox(other.client().start(StartRequest.builder().build()).id());
    ProcessClient untouched =
        bystander.process(bystander.exec(shell("cat").background(true).build()).execId());
    String id = sandbox.status().id();
    String lost = sandbox.exec(shell("sleep 600").background(true).build()).execId();
    cubby.down();
    cubby.up();
    sandbox = cubby.client().sandbox(id);
    assertThat(sandbox.process(lost).await(SandboxFixture.PATIENCE).status())
        .isEqualTo(ProcessStatus.UNKNOWN);
    sandbox.files().stat("/");
    ExecResult woken = sandbox.exec("echo $V");
    assertThat(woken.stdout()).isEqualTo("mine\n");
    assertThat(woken.message()).contains("processes were lost");
    assertThat(sandbox.exec("true").message()).isNull();

    untouched.input(new ProcessInputRequest("alive", true));
    assertThat(untouched.await(SandboxFixture.PATIENCE).stdout()).isEqualTo("alive");
    bystander.stop();
  }
}
