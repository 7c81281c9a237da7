package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Freezing and parking by the idle timers. */
@Hurried
@Tag("slow")
class IdleTest extends SandboxFixture {
  @Test
  void theLatestWriteOutlastsEveryKindOfRest() {
    List<Runnable> rests =
        List.of(
            sandbox()::freeze,
            sandbox()::park,
            () -> awaitStatus(id, SandboxStatus.FROZEN),
            sandbox()::park,
            () -> awaitStatus(id, SandboxStatus.PARKED));

    for (int cycle = 1; cycle <= rests.size(); cycle++) {
      run("echo %d > %d".formatted(cycle, cycle));
      rests.get(cycle - 1).run();
      assertThat(run("cat *")).isEqualTo(numbers(1, cycle));
    }
  }

  @Test
  void workKeepsASandboxAwakeAndBeingWatchedDoesNot() {
    String silent = start(StartRequest.builder());
    sandbox(silent).exec(shell("sleep 600").waitUpTo(Duration.ZERO).build());
    String computing = start(StartRequest.builder());
    sandbox(computing)
        .exec(
            shell("while :; do for i in {1..9000}; do :; done; sleep 0.02; done")
                .background(true)
                .build());
    String serving = start(StartRequest.builder());
    sandbox(serving).exec(shell("sleep 600").background(true).build());
    run("echo kept > file");

    List<SandboxStatus> watched = new CopyOnWriteArrayList<>();
    patiently()
        .until(() -> {
          assertThat(List.of(silent, computing))
              .map(this::status)
              .containsOnly(SandboxStatus.READY);
          watched.add(status(id));
          return watched.getLast() == SandboxStatus.PARKED
              && status(serving) != SandboxStatus.READY;
        });

    assertThat(watched).contains(SandboxStatus.FROZEN);
    assertThat(sandbox().status().statusReason()).contains("idle for 3", "files are kept");
    assertThat(run("cat file")).isEqualTo("kept\n");
  }

  @Test
  void aCallersDeadlineEndsASandboxThatRests() {
    String limited = start(StartRequest.builder().idleTimeout(Duration.ofSeconds(2)));
    awaitStatus(limited, SandboxStatus.EXPIRED);
    assertThat(sandbox(limited).status().statusReason()).contains("idle timeout");
  }

  private void awaitStatus(String which, SandboxStatus wanted) {
    patiently().until(() -> status(which) == wanted);
  }

  private SandboxStatus status(String which) {
    return sandbox(which).status().status();
  }
}
