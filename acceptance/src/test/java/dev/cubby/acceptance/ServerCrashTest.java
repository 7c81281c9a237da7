package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.SandboxId;
import dev.cubby.sdk.Attachment;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerCrashTest extends SandboxFixture {
  @Test
  void commandsThatLostTheirCallerOrTheirInputAreStoppedAndSaySo() {
    String starved = exec(shell("sleep 600").stdin("x".repeat(2 << 20)).background(true)).execId();
    String fed = exec(shell("cat; sleep 600").stdin("all of it").readyLog("all of it")).execId();
    try (Attachment _ = sandbox().attach(shell("cat").build())) {
      await().until(() -> sandbox().processes().processes().size() == 3);
      String attached = sandbox().processes().processes().getFirst().execId();
      cubby.restart(TestInstallation.Part.SERVER);
      for (String execId : List.of(starved, attached)) {
        assertThat(sandbox().process(execId).await(PATIENCE).message()).contains("the server lost");
      }
    }
    assertThat(sandbox().process(fed).await(Duration.ZERO).stillRunning()).isTrue();
  }

  @Test
  void anAttachedCallerThatWasBusyAsTheServerDiedStillLearnsOfIt() {
    OutputStream busy =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            cubby.restart(TestInstallation.Part.SERVER);
          }
        };
    try (Attachment attached = sandbox().attach(shell("sleep 1; echo once; sleep 600").build())) {
      assertThat(refusal(() -> attached.transferTo(busy, busy)).code())
          .isEqualTo(ErrorCode.UNAVAILABLE);
    }
  }

  @Test
  void outputAndExitCodesArriveWholeAndDeadlinesHold() {
    String steady =
        exec(shell(
                    "for i in $(seq 0 59); do seq $((i * 1000 + 1)) $((i * 1000 + 1000)); sleep"
                        + " 0.1; done; echo last >&2; exit 42")
                .readyLog("2000"))
            .execId();
    String unseen =
        exec(shell("sleep 1; echo while it was down; exit 5").waitUpTo(Duration.ZERO)).execId();
    String renewed = start(StartRequest.builder().ttl(Duration.ofSeconds(3)));
    Instant deadline = sandbox(renewed).renew(new RenewRequest(600L, null)).expiresAt();
    sandbox(renewed).exec("echo kept > file");
    String shortLived = start(StartRequest.builder().ttl(Duration.ofSeconds(3)));
    Instant expiry = sandbox(shortLived).status().expiresAt();
    String starting = start(StartRequest.builder().waitUpTo(Duration.ZERO));

    cubby.whileDead(
        TestInstallation.Part.SERVER, () -> await().until(() -> Instant.now().isAfter(expiry)));

    ExecResult first = sandbox().process(steady).await(PATIENCE);
    assertThat(first.stderr() + first.exitCode()).isEqualTo("last\n42");
    assertThat(pagedStdout(steady)).isEqualTo(numbers(1, 60_000));
    ExecResult second = sandbox().process(unseen).await(PATIENCE);
    assertThat(second.stdout() + second.exitCode()).isEqualTo("while it was down\n5");

    await()
        .untilAsserted(() ->
            assertThat(sandbox(shortLived).status().status()).isEqualTo(SandboxStatus.EXPIRED));
    assertThat(sandbox(renewed).status().expiresAt()).isEqualTo(deadline);
    assertThat(sandbox(renewed).exec("cat file").stdout()).isEqualTo("kept\n");
    succeeded(sandbox(starting).exec("true"));
    assertThat(WorkerClient.of(cubby.installation()).runtime().running())
        .map(SandboxId::value)
        .containsExactlyInAnyOrder(id, renewed, starting);
  }
}
