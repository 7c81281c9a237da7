package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.e2b.Access;
import dev.cubby.core.e2b.Commands;
import dev.cubby.core.e2b.Creator;
import dev.cubby.core.e2b.E2bSandbox;
import dev.cubby.core.e2b.E2bSandboxes;
import dev.cubby.core.e2b.Network;
import dev.cubby.core.e2b.Page;
import dev.cubby.core.e2b.Samples;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.interpreter.CodeContexts;
import dev.cubby.core.process.Follower;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.CellRequest;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What needs a clock that moves, a restart, or a second database. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class E2bSandboxesTest extends GuestFixture {
  @Test
  void aTimeoutPausesAndAConnectResumesAlsoUnderAnotherServer() {
    E2bSandbox sandbox = create(E2bSandbox.OnTimeout.FREEZE, "once");
    assertThat(create(E2bSandbox.OnTimeout.FREEZE, "once").id()).isEqualTo(sandbox.id());
    String token = core.e2b().tokens().give(owner, sandbox).access();
    restart("first", Map.of());

    pass(Duration.ofSeconds(59));
    core.e2b().timeouts().runTimers();
    assertThat(paused()).isEmpty();
    pass(Duration.ofSeconds(1));
    core.e2b().timeouts().runTimers();
    assertThat(paused()).containsExactly(sandbox.id());
    assertThat(refusal(() -> core.e2b().tokens().byAccessToken(sandbox.id(), token)).code())
        .isEqualTo(ErrorCode.ENDED);

    assertThat(core.e2b().timeouts().connect(owner, sandbox.id(), 10L, true).resumed()).isTrue();
    assertThat(core.e2b().tokens().byAccessToken(sandbox.id(), token).sandbox().endsAt())
        .isEqualTo(now().plusSeconds(10));
  }

  @Test
  void aPausedSandboxOutlastsTheTimeoutThatWouldHaveKilledIt() {
    E2bSandbox kept = create(E2bSandbox.OnTimeout.KILL, null);
    E2bSandbox killed = create(E2bSandbox.OnTimeout.KILL, null);
    core.e2b().timeouts().pause(owner, kept.id(), true);

    pass(Duration.ofDays(30));

    assertThat(paused()).containsExactly(kept.id());
    assertThat(refusal(() -> core.e2b().sandboxes().find(owner, killed.id())).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
  }

  @Test
  void aResumeThatFindsNoRoomLosesNothing() {
    restart("first", Map.of("capacity.sandboxes", "2", "call.wait", "200ms"));
    E2bSandbox parked = create(E2bSandbox.OnTimeout.KILL, null);
    core.e2b().timeouts().pause(owner, parked.id(), false);
    Sandbox filler = start(StartRequest.builder());

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(refusal(() -> core.e2b().timeouts().connect(owner, parked.id(), 10L, true)).code())
          .isEqualTo(ErrorCode.NO_CAPACITY);
    }
    pass(Duration.ofMinutes(1));

    assertThat(paused()).containsExactly(parked.id());
    sandboxes.stop(owner, filler.id(), false);
    await()
        .ignoreExceptions()
        .until(() ->
            core.e2b().timeouts().connect(owner, parked.id(), 10L, true).sandbox().row().status()
                == SandboxStatus.READY);
  }

  @Test
  void aRepeatedCreateThatFailsSparesTheFirstOnesSandbox() {
    restart("first", Map.of("capacity.sandboxes", "2", "capacity.queue", "0"));
    String key = "k".repeat(255);
    E2bSandbox first = create(E2bSandbox.OnTimeout.KILL, key);
    sandboxes.rests().park(owner, first.reference());
    start(StartRequest.builder());

    assertThat(refusal(() -> create(E2bSandbox.OnTimeout.KILL, key)).code())
        .isEqualTo(ErrorCode.NO_CAPACITY);

    assertThat(sandboxes.find(owner, first.reference()).isOver()).isFalse();
  }

  @Test
  void aPauseHoldsForOneThatRestedAlreadyAndAfterAnotherFrontWokeIt() {
    E2bSandbox sandbox = create(E2bSandbox.OnTimeout.KILL, null);
    Rests rests = sandboxes.rests();
    rests.freeze(owner, sandbox.reference());
    core.e2b().timeouts().pause(owner, sandbox.id(), true);
    rests.runTimers();
    assertThat(paused()).containsExactly(sandbox.id());

    rests.wake(owner, sandbox.reference());
    pass(Duration.ofMinutes(4));
    core.e2b().timeouts().runTimers();
    assertThat(paused()).isEmpty();
    pass(Duration.ofMinutes(1));
    core.e2b().timeouts().runTimers();
    assertThat(paused()).containsExactly(sandbox.id());
  }

  @Test
  void samplesAreKeptForAnHour() {
    E2bSandbox sandbox = create(E2bSandbox.OnTimeout.FREEZE, null);
    Samples samples = core.e2b().samples();
    samples.take();
    pass(Duration.ofMinutes(61));
    samples.take();
    assertThat(samples.of(sandbox, Instant.EPOCH, now())).hasSize(2);

    samples.collect();

    assertThat(samples.of(sandbox, Instant.EPOCH, now()))
        .extracting(Samples.Sample::at)
        .containsExactly(now());
  }

  @Test
  void aCommandIsFoundByItsPidAfterARestart() {
    E2bSandbox sandbox = create(E2bSandbox.OnTimeout.KILL, null);
    Access access = new Access(owner, sandbox);
    Commands.Launch launch =
        new Commands.Launch("/bin/sleep", List.of("100"), Map.of(), "/", "nap", null);
    int pid;
    try (Follower follower =
        core.e2b().commands().start(access, launch, new Commands.Manner("root", false, null))) {
      pid = follower.pid();
    }

    restart("first", Map.of());

    assertThat(core.e2b().commands().find(access, null, "nap"))
        .extracting(Commands.Listed::pid, Commands.Listed::launch)
        .containsExactly(pid, launch);
  }

  @Test
  void contextsAreLimitedAndOneThatCannotStartIsForgotten() {
    CodeContexts contexts = core.cells().contexts();
    assertThat(
            refusal(() -> core.cells().run(owner, id, CellRequest.of("1").withLanguage("cobol")))
                .code())
        .isEqualTo(ErrorCode.INVALID);
    assertThat(contexts.list(owner, id).contexts()).isEmpty();

    IntStream.range(0, 32)
        .forEach(number ->
            contexts.declare(owner, id, new CodeContexts.Wish("c" + number, "JS", null, null)));

    assertThat(refusal(() -> core.cells().run(owner, id, CellRequest.of("1"))).code())
        .isEqualTo(ErrorCode.NO_CAPACITY);
    assertThat(
            refusal(() -> core.cells().run(owner, id, CellRequest.of("").withContext("C1")))
                .message())
        .contains("no earlier cell");
    assertThat(refusal(() -> core.cells().await(owner, id, ProcessId.random().value(), 0.0)).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(refusal(() -> contexts.delete(caller(Scope.READ, null), id, "c1", false)).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
    contexts.delete(owner, id, "c1", false);
    assertThat(contexts.list(owner, id).contexts())
        .hasSize(31)
        .allMatch(each -> each.language().equals("javascript"));
  }

  private E2bSandbox create(E2bSandbox.OnTimeout onTimeout, String key) {
    return core.e2b()
        .creator()
        .create(
            owner,
            new Creator.Request(
                "base",
                60L,
                Map.of(),
                Map.of(),
                onTimeout,
                false,
                new Network(null, List.of(), List.of(), true, null)),
            key);
  }

  private List<String> paused() {
    return core
        .e2b()
        .sandboxes()
        .list(
            owner,
            new E2bSandboxes.Query(Map.of(), true, null, null),
            new Page.Wanted(null, null, false))
        .items()
        .stream()
        .map(E2bSandbox::id)
        .toList();
  }
}
