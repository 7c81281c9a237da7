package dev.cubby.core.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.SandboxId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WriteTurnsTest {
  @Test
  void aSandboxHasOneWriteUnderWayAndHoldsUpNoOther() throws InterruptedException {
    WriteTurns turns = new WriteTurns();
    SandboxId busy = SandboxId.random();
    AtomicInteger begun = new AtomicInteger();
    CompletableFuture<Boolean> stored = new CompletableFuture<>();
    Runnable command = () -> turns.take(busy, () -> begun.incrementAndGet() > 0 && stored.join());
    List<Thread> commands =
        Stream.generate(() -> Thread.startVirtualThread(command)).limit(3).toList();
    await()
        .until(() -> commands.stream().allMatch(each -> each.getState() == Thread.State.WAITING));

    assertThat(begun).hasValue(1);
    assertThat(turns.length(busy)).isEqualTo(3);
    assertThat(turns.take(SandboxId.random(), () -> "stored")).isEqualTo("stored");

    stored.complete(true);
    for (Thread each : commands) {
      each.join();
    }
    assertThat(begun).hasValue(3);
    assertThat(turns.length(busy)).isZero();
  }
}
