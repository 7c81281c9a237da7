package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What sandboxes live through: Cubby being stopped, killed and started again. */
@ExtendWith(SharedInstallation.class)
class LifecycleTest {
  private static final String START_SLEEPER = "sleep 3600 >/dev/null 2>&1 & echo $! >pid";
  private static final String SLEEPER_LIVES = "grep -q sleep /proc/$(cat pid)/comm";

  private final TestInstallation cubby;
  private String id;

  LifecycleTest(TestInstallation cubby) {
    this.cubby = cubby;
  }

  @BeforeEach
  void startSandboxWithAProcessAndAFile() {
    id = cubby.client().start(StartRequest.builder().build()).id();
    assertThat(sandbox().exec("echo kept >note; " + START_SLEEPER).exitCode()).isZero();
  }

  @AfterEach
  void stopSandbox() {
    sandbox().stop();
  }

  @Test
  void sigtermLeavesSandboxesRunningAndTheNextUpFindsThem() {
    List<Long> children = List.of(cubby.pid(Part.SERVER), cubby.pid(Part.WORKER));

    int exitCode = cubby.terminate();
    List<Long> survivors =
        children.stream().filter(pid -> ProcessHandle.of(pid).isPresent()).toList();
    List<String> left = Leftovers.of(cubby.installation());
    cubby.up();

    assertThat(exitCode).isZero();
    assertThat(survivors).isEmpty();
    assertThat(left).anyMatch(line -> line.contains("sleep 3600"));
    assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.READY);
    assertThat(sandbox().exec(SLEEPER_LIVES).exitCode()).isZero();
  }

  @Test
  void aKilledUpTakesItsChildrenAlongAndSparesSandboxes() {
    String marker = "-Dcubby.process=" + cubby.installation().id();

    cubby.kill(Part.UP);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> Leftovers.of(cubby.installation()).stream().noneMatch(s -> s.contains(marker)));
    cubby.up();

    assertThat(sandbox().exec(SLEEPER_LIVES).exitCode()).isZero();
  }

  @Test
  void downKeepsDisksAndACommandWakesTheSandbox() {
    cubby.down();
    cubby.down();
    cubby.up();

    assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.PARKED);
    assertThat(sandbox().exec("cat note").stdout()).isEqualTo("kept\n");
    assertThat(sandbox().exec(SLEEPER_LIVES).exitCode()).isNotZero();
    assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void whileTheWorkerIsDeadSandboxesAnswerAndStartsFailWithTheRemedy() {
    cubby.whileDead(
        Part.WORKER,
        () -> {
          assertThat(sandbox().exec("cat note").stdout()).isEqualTo("kept\n");
          assertThatThrownBy(() -> cubby.client().start(StartRequest.builder().build()))
              .isInstanceOfSatisfying(
                  CubbyException.class,
                  refusal -> {
                    assertThat(refusal.code()).isEqualTo(ErrorCode.UNAVAILABLE);
                    assertThat(refusal.next()).contains("cubby up");
                  });
          assertThat(cubby.isHealthy()).isFalse();
          Outcome doctor = cubby.run("doctor");
          assertThat(doctor.exitCode()).isOne();
          assertThat(doctor.stdout()).containsPattern("FAILED +worker");
        });

    assertThat(cubby.output()).contains("The worker was ended by signal 9. Starting it again");
    assertThat(sandbox().exec(SLEEPER_LIVES).exitCode()).isZero();
    Sandbox next = cubby.client().start(StartRequest.builder().build());
    cubby.client().sandbox(next.id()).stop();
    assertThat(next.status()).isEqualTo(SandboxStatus.READY);
  }

  private SandboxClient sandbox() {
    return cubby.client().sandbox(id);
  }
}
