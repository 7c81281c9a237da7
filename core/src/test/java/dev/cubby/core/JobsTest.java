package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.call.Context;
import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.sandbox.SandboxRow;
import dev.cubby.core.sandbox.Turns;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.DayUsage;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecuteRequest;
import dev.cubby.sdk.Execution;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Profile;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxQuery;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What needs a clock that moves, or a second database: keys, turns, totals and absent images. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class JobsTest extends CoreFixture {
  @Test
  void aKeyHoldsForSevenDaysWhateverTheOrderOfItsFields() {
    Sandbox first = start(StartRequest.builder().key("a").env("A", "1").env("B", "2"));
    pass(Duration.ofDays(7).minusSeconds(1));

    Sandbox repeated =
        start(
            StartRequest.builder().key(" a ").env("B", "2").env("A", "1").waitUpTo(Duration.ZERO));
    assertThat(repeated)
        .extracting(Sandbox::id, Sandbox::created)
        .containsExactly(first.id(), false);
    assertThat(refusal(() -> start(StartRequest.builder().key("a"))).code())
        .isEqualTo(ErrorCode.CONFLICT);

    pass(Duration.ofSeconds(1));
    assertThat(start(StartRequest.builder().key("a")).created()).isTrue();
  }

  @Test
  void aRefusedStartDoesNotUseItsKeyAndZeroStillRemovesADeadline() {
    Sandbox named = start(StartRequest.builder().name("dev").idleTimeout(Duration.ofMinutes(5)));
    StartRequest.Builder again = StartRequest.builder().name("dev").key("a");
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(refusal(() -> start(again.environment("missing"))).message())
          .contains("environment");
    }

    assertThat(start(again.environment(null).idleTimeout(Duration.ZERO)).id())
        .isEqualTo(named.id());
    assertThat(status(named).idleExpiresAt()).isNull();
  }

  @Test
  void usageCountsUnderTheDayOfAdmissionAndOutlivesHistory() {
    pass(Duration.ofHours(23));
    Sandbox overnight = start(StartRequest.builder());
    pass(Duration.ofHours(2));
    core.rests().freeze(owner, overnight.id());
    Sandbox today = start(StartRequest.builder());
    pass(Duration.ofMinutes(10));

    assertThat(core.usage().of(owner, "2030-01-01"))
        .isEqualTo(new DayUsage("2030-01-01", 1, 1, 2, 7_200_000, 0, 0, 120));
    assertThat(core.usage().of(owner, null))
        .isEqualTo(new DayUsage("2030-01-02", 1, 1, 2, 600_000, 0, 0, 10));
    assertThat(status(today).runtimeMs()).isEqualTo(600_000);

    Sandbox brief = start(StartRequest.builder());
    Stream.of(overnight, today, brief)
        .forEach(sandbox -> sandboxes.stop(owner, sandbox.id(), false));
    pass(Duration.ofDays(8));
    reconciler.forgetHistory();
    assertThat(
            sandboxes
                .list(owner, new SandboxQuery(true, Profile.STANDARD, null, null, null, null))
                .sandboxes())
        .isEmpty();
    assertThat(core.usage().of(owner, "2030-01-02"))
        .isEqualTo(new DayUsage("2030-01-02", 2, 0, 0, 600_000, 0, 0, 10));
    assertThat(refusal(() -> core.usage().of(owner, "yesterday")).code())
        .isEqualTo(ErrorCode.INVALID);
  }

  @Test
  void aTurnHoldsOffIdlenessAndEndsWithItsServer() {
    Sandbox sandbox =
        start(StartRequest.builder().exclusive(true).idleTimeout(Duration.ofMinutes(1)));
    SandboxRow row = sandboxes.find(owner, sandbox.id());
    Turns turns =
        new Turns(
            new Context(
                store, vault(), store.hints(), core.settings(), this::now, "first", Runnable::run));
    var _ = turns.take(row, "a CDP connection");

    pass(Duration.ofHours(1));
    assertThat(refusal(() -> execute(sandbox)).message()).contains("busy with a CDP connection");

    turns.recover();
    pass(Duration.ZERO);
    awaitStatus(sandbox, SandboxStatus.EXPIRED);
  }

  @Test
  void aQueuedExecutionEndsWithItsSandboxAndLosesItsSource() {
    machine.startGate = new CountDownLatch(1);
    Sandbox sandbox =
        start(StartRequest.builder().ttl(Duration.ofSeconds(10)).waitUpTo(Duration.ZERO));
    Execution queued = execute(sandbox);
    assertThat(queued.state()).isEqualTo(Execution.State.QUEUED);
    assertThat(storedSources()).isOne();

    pass(Duration.ofSeconds(10));

    Execution ended = core.executions().get(owner, sandbox.id(), queued.id(), 60.0);
    assertThat(ended.state()).isEqualTo(Execution.State.TIMED_OUT);
    assertThat(ended.reason()).contains("did not start", "lifetime");
    assertThat(storedSources()).isZero();
    assertThat(core.executions().list(owner, sandbox.id(), null).executions())
        .containsExactly(ended);
  }

  @Test
  void aStartWaitsForABuiltInImageAndShowsHowFarItIs() {
    machine.images.absent = List.of(new AbsentImage("default", null, null));
    Sandbox waiting = start(StartRequest.builder().image("default").waitUpTo(Duration.ZERO));
    await()
        .untilAsserted(() ->
            assertThat(status(waiting).statusReason()).contains("being built", "0:01 downloading"));
    assertThat(core.health().notice()).contains("0:01 downloading");

    machine.images.absent =
        List.of(
            new AbsentImage(
                "default", null, new Problem(ErrorCode.UNAVAILABLE, "No mirror.", "Mend it.")));
    awaitStatus(waiting, SandboxStatus.FAILED);
    assertThat(status(waiting).statusReason()).contains("No mirror. Mend it.");

    Sandbox next = start(StartRequest.builder().image("default").waitUpTo(Duration.ZERO));
    await().until(() -> status(next).statusReason() != null);
    machine.images.builtIn =
        List.of(new Image("default", FakeMachine.SLIM.digest(), Map.of(), "", ""));
    machine.images.absent = List.of();
    awaitStatus(next, SandboxStatus.READY);
  }

  private Execution execute(Sandbox sandbox) {
    return core.executions()
        .execute(owner, sandbox.id(), ExecuteRequest.module("1").key("a").build());
  }

  private int storedSources() {
    return store.read(db -> db.select("SELECT COUNT(source) FROM executions").one(Row::asInteger));
  }
}
