package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ProcessId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.step.StoredEgressLedger;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.RenewRequest;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxPage;
import dev.cubby.sdk.SandboxQuery;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.StopResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class LifecycleTest extends CoreFixture {
  @Test
  void parallelStartsOfOneNameMakeOneSandboxWhetherItIsAbsentParkedOrStopping() throws Exception {
    Sandbox first = startTwentyAtOnce(1);

    machine.running.clear();
    reconcile();
    assertThat(status(first).status()).isEqualTo(SandboxStatus.PARKED);
    assertThat(startTwentyAtOnce(0).id()).isEqualTo(first.id());

    machine.stopGate = new CountDownLatch(1);
    CompletableFuture<StopResult> stop =
        CompletableFuture.supplyAsync(() -> sandboxes.stop(owner, first.id(), false));
    awaitStatus(first, SandboxStatus.STOPPING);
    Sandbox second = startTwentyAtOnce(1);
    machine.stopGate.countDown();
    assertThat(stop.get().status()).isEqualTo(SandboxStatus.TERMINATED);
    assertThat(machine.running()).containsExactly(new SandboxId(second.id()));
    assertThat(machine.disks).hasSize(1);
  }

  @Test
  void theSameNameWithAnotherGoalIsAConflict() {
    Sandbox first = start(StartRequest.builder().name("web").goal("fix login"));
    Problem problem = refusal(() -> start(StartRequest.builder().name("web").goal("add search")));
    assertThat(problem.code()).isEqualTo(ErrorCode.CONFLICT);
    assertThat(problem.message()).contains(first.id(), "fix login");
  }

  @Test
  void aStalledStartCanBeStoppedWhichFreesItsNameAndCapacity() {
    restart("first", Map.of("capacity.sandboxes", "1"));
    machine.startGate = new CountDownLatch(1);
    Sandbox stalled = start(StartRequest.builder().name("web").waitUpTo(Duration.ZERO));
    assertThat(stalled.status()).isEqualTo(SandboxStatus.STARTING);

    assertThat(sandboxes.stop(owner, stalled.id(), false).status())
        .isEqualTo(SandboxStatus.TERMINATED);
    assertThat(sandboxes.stop(owner, stalled.id(), false).status())
        .isEqualTo(SandboxStatus.TERMINATED);
    Sandbox second = start(StartRequest.builder().name("web").waitUpTo(Duration.ZERO));
    assertThat(second.created()).isTrue();
    assertThat(second.status()).isEqualTo(SandboxStatus.STARTING);

    pass(Duration.ofSeconds(60));
    assertThat(status(second).status()).isEqualTo(SandboxStatus.FAILED);
    assertThat(status(second).statusReason()).contains("did not start within 1 min");

    machine.startGate.countDown();
    await().until(() -> machine.startsDone.get() == 2);
    awaitEmptyMachine();
  }

  @Test
  void aRepeatedStartSaysWhatItCouldNotChange() {
    StartRequest.Builder web = StartRequest.builder().name("web").size(0.5).env(Map.of("A", "1"));
    String id = start(web).id();
    assertThat(start(web).notice()).isNull();
    assertThat(start(StartRequest.builder().name("web")).notice()).isNull();

    Sandbox again = start(web.size(1.0).env(Map.of("A", "2")).checkpoints(true));

    assertThat(again.id()).isEqualTo(id);
    assertThat(again.notice()).contains("size, env, checkpoints");
  }

  @Test
  void aNameLeadsToItsEndedSandboxUntilAnotherTakesIt() {
    Sandbox first = start(StartRequest.builder().name("web"));
    assertThat(sandboxes.stop(owner, "web", false)).isEqualTo(sandboxes.stop(owner, "web", false));
    assertThat(refusal(() -> sandboxes.use(owner, "web")).code()).isEqualTo(ErrorCode.ENDED);
    Sandbox second = start(StartRequest.builder().name("web"));
    assertThat(sandboxes.status(owner, "web").id()).isEqualTo(second.id()).isNotEqualTo(first.id());
  }

  @Test
  void aFailedStartSaysWhy() {
    machine.failStarts = true;
    Problem problem = refusal(() -> start(StartRequest.builder()));
    assertThat(problem.message()).contains("failed", "runc broke.");
    assertThat(problem.next()).isEqualTo("Mend it.");
  }

  @Test
  void aFailedWakeKeepsTheDisk() {
    Sandbox sandbox = start(StartRequest.builder());
    machine.running.clear();
    reconcile();
    machine.failStarts = true;
    assertThat(refusal(() -> sandboxes.use(owner, sandbox.id())).code())
        .isEqualTo(ErrorCode.UNAVAILABLE);
    reconcile();
    assertThat(machine.disks).hasSize(1);

    machine.failStarts = false;
    assertThat(sandboxes.use(owner, sandbox.id()).notice()).contains("processes were lost");
  }

  @Test
  void aLostDiskIsNeverReplacedByAnEmptyOne() {
    Sandbox parked = start(StartRequest.builder());
    machine.running.clear();
    reconcile();
    Sandbox ready = start(StartRequest.builder());
    machine.running.clear();
    machine.disks.clear();

    reconcile();
    assertThat(refusal(() -> sandboxes.use(owner, parked.id())).code()).isEqualTo(ErrorCode.ENDED);
    assertThat(List.of(status(parked).status(), status(ready).status()))
        .containsOnly(SandboxStatus.INTERRUPTED);
  }

  @Test
  void startsQueueInOrderWhenTheMachineIsFullAndAreRefusedWhenTheQueueIs() {
    restart(
        "first", Map.of("capacity.overcommit", "0.25", "capacity.queue", "2")); // Room for 4 GiB.
    Sandbox running = start(StartRequest.builder().size(1.0));
    Sandbox large =
        start(
            StartRequest.builder()
                .name("large")
                .size(2.0)
                .ttl(Duration.ofSeconds(100))
                .waitUpTo(Duration.ZERO));
    start(
        StartRequest.builder().name("large").ttl(Duration.ofSeconds(100)).waitUpTo(Duration.ZERO));
    pass(Duration.ofSeconds(200));
    Sandbox small = start(StartRequest.builder().size(0.5).waitUpTo(Duration.ZERO));
    assertThat(List.of(status(large).status(), small.status())).containsOnly(SandboxStatus.QUEUED);
    assertThat(refusal(() -> start(StartRequest.builder())).code())
        .isEqualTo(ErrorCode.NO_CAPACITY);

    sandboxes.stop(owner, running.id(), false);
    awaitStatus(large, SandboxStatus.READY);
    assertThat(status(large).expiresAt()).isEqualTo(large.createdAt().plusSeconds(300));
    pass(Duration.ofSeconds(99));
    assertThat(status(small).status()).isEqualTo(SandboxStatus.QUEUED);
  }

  @Test
  void deadlinesOutliveTheServerAndCanBeRenewed() {
    Sandbox shortLived = start(StartRequest.builder().ttl(Duration.ofSeconds(10)));
    Sandbox renewed = start(StartRequest.builder().ttl(Duration.ofSeconds(10)));
    sandboxes.renew(owner, renewed.id(), new RenewRequest(100L, null));
    machine.startGate = new CountDownLatch(1);
    Sandbox starting = start(StartRequest.builder().waitUpTo(Duration.ZERO));
    await().until(() -> machine.startsBegun.get() == 3);

    restart("first", Map.of());
    machine.startGate.countDown();
    pass(Duration.ofSeconds(11));
    reconcile();

    awaitStatus(shortLived, SandboxStatus.EXPIRED);
    awaitStatus(starting, SandboxStatus.READY);
    assertThat(machine.running())
        .containsExactlyInAnyOrder(new SandboxId(renewed.id()), new SandboxId(starting.id()));
  }

  @Test
  void aRenewalThatCommitsWhileTheTimerIsAboutToActWins() {
    Sandbox sandbox = start(StartRequest.builder().ttl(Duration.ofSeconds(10)));
    Thread timer = Thread.ofPlatform().unstarted(() -> pass(Duration.ofSeconds(11)));
    store.change(db -> {
      db.execute("UPDATE sandboxes SET expires_at = expires_at + 100000");
      timer.start();
      await()
          .until(() ->
              Stream.of(timer.getStackTrace())
                  .anyMatch(frame -> frame.getMethodName().equals("expire")));
    });
    await().until(() -> !timer.isAlive());
    assertThat(status(sandbox).status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void lookingIsNotActivity() {
    Sandbox watched = start(StartRequest.builder().idleTimeout(Duration.ofMinutes(1)));
    Sandbox used = start(StartRequest.builder().idleTimeout(Duration.ofMinutes(1)));
    pass(Duration.ofSeconds(40));
    status(watched);
    sandboxes.list(owner, false, null);
    sandboxes.renew(owner, used.id(), new RenewRequest(null, null));
    pass(Duration.ofSeconds(40));

    awaitStatus(watched, SandboxStatus.EXPIRED);
    assertThat(status(watched).statusReason()).contains("idle for 1 min");
    assertThat(status(used).status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void anotherServerRunsTheTimersOnlyOnceTheHoldersLeaseHasLapsed() {
    Sandbox sandbox = start(StartRequest.builder().ttl(Duration.ofSeconds(5)));
    restart("second", Map.of());
    pass(Duration.ofSeconds(10));
    reconciler.renewLease();
    assertThat(status(sandbox).status()).isEqualTo(SandboxStatus.READY);

    for (int step = 0; step < 3; step++) { // A server that misses its own term judges no other.
      pass(Duration.ofSeconds(10));
      reconciler.renewLease();
    }
    reconciler.runTimers();
    awaitStatus(sandbox, SandboxStatus.EXPIRED);
  }

  @Test
  void anOrphanIsStoppedButADiskThatTheStoreNeverKnewIsKept() {
    DiskId unknown = DiskId.random();
    machine.running.put(SandboxId.random(), unknown);
    machine.files.put(unknown, "");
    reconcile();
    assertThat(machine.running).isEmpty();
    assertThat(machine.disks).containsExactly(unknown);
  }

  @Test
  void listsPageWithoutGapsAndOldHistoryIsForgotten() {
    List<String> ids =
        IntStream.range(0, 52).mapToObj(_ -> start(StartRequest.builder().size(0.5)).id()).toList();
    sandboxes.stop(owner, ids.getFirst(), false);
    SandboxPage first = sandboxes.list(owner, true, null);
    SandboxPage second = sandboxes.list(owner, true, first.cursor());
    assertThat(
            Stream.concat(first.sandboxes().stream(), second.sandboxes().stream()).map(Sandbox::id))
        .containsExactlyInAnyOrderElementsOf(ids);
    assertThat(second.cursor()).isNull();

    pass(Duration.ofDays(31));
    reconciler.forgetHistory();
    assertThat(refusal(() -> sandboxes.status(owner, ids.getFirst())).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(sandboxes.status(owner, ids.getLast()).status()).isEqualTo(SandboxStatus.READY);
  }

  @Test
  void theListIsFilteredByPlainText() {
    Sandbox sandbox = start(StartRequest.builder());
    start(StartRequest.builder().goal("Reach 100% of a_b! Ändere ΟΔΟΣ и Кнопку"));
    Function<String, Integer> found =
        text ->
            sandboxes
                .list(owner, new SandboxQuery(null, null, null, text, null, null))
                .sandboxes()
                .size();
    assertThat(Stream.of("0% OF", "_b!", "%", "a%b", "' OR ''='", "READY", sandbox.id()).map(found))
        .containsExactly(1, 1, 1, 0, 0, 2, 1);
    assertThat(Stream.of("ändere", "οδοσ", "КНОПКУ", "andere").map(found))
        .containsExactly(1, 1, 1, 0);
    assertThat(
            sandboxes
                .list(owner, new SandboxQuery(null, null, SandboxStatus.FROZEN, null, null, null))
                .sandboxes())
        .isEmpty();
  }

  @Test
  void aSandboxIsRememberedUntilItsDiskIsGone() {
    String id = start(StartRequest.builder().size(0.5)).id();
    var files = Map.copyOf(machine.files);
    sandboxes.stop(owner, id, false);
    machine.files.putAll(files); // As if a backup had kept it.
    pass(Duration.ofDays(31));

    reconciler.forgetHistory();
    reconciler.removeStrays();
    reconciler.forgetHistory();

    assertThat(machine.disks).isEmpty();
    assertThat(refusal(() -> sandboxes.status(owner, id)).code()).isEqualTo(ErrorCode.NOT_FOUND);
  }

  @Test
  void statusTellsWhoActedLastAndHowRecently() {
    Caller mine = owner.inConversation("mine");
    String id = sandboxes.start(mine, StartRequest.builder().build()).id();
    assertThat(sandboxes.status(mine, id).agent())
        .isEqualTo(new Sandbox.Agent(Sandbox.AgentState.WORKING, true, "owner"));
    pass(Duration.ofMinutes(4));
    assertThat(sandboxes.status(owner.inConversation("other"), id).agent())
        .isEqualTo(new Sandbox.Agent(Sandbox.AgentState.AWAY, false, "owner"));
    pass(Duration.ofHours(1));
    assertThat(sandboxes.status(mine, id).agent().state()).isEqualTo(Sandbox.AgentState.IDLE);
    assertThat(start(StartRequest.builder()).agent())
        .isEqualTo(new Sandbox.Agent(Sandbox.AgentState.UNTRACKED, false, "owner"));
  }

  @Test
  void theOwnersInstructionsAreReadAfreshAndNeverThroughALink() throws IOException {
    Path file =
        Files.writeString(directory.resolve("AGENTS.md"), "\uFEFFUse pnpm.\r\nTest first.\r\n");
    Sandbox sandbox = start(StartRequest.builder());
    assertThat(sandbox.instructions()).isEqualTo("Use pnpm.\nTest first.");
    Files.createSymbolicLink(file, Files.move(file, directory.resolve("elsewhere")));
    assertThat(status(sandbox).instructions()).isNull();
  }

  @Test
  void theGatewaysNamesAreStableAndItsContactsLandOnAStep() {
    Sandbox sandbox = start(StartRequest.builder());
    StoredEgressLedger ledger = new StoredEgressLedger(store);
    SandboxId id = ledger.identify("token of " + sandbox.id()).orElseThrow();
    assertThat(
            Stream.of("a.test", "b.test", "a.test")
                .map(name -> ledger.numberFor(id, name).orElseThrow()))
        .containsExactly(0, 1, 0);
    assertThat(ledger.nameOf(id, 1)).contains("b.test");
    Step.Host host = new Step.Host("b.test", 443, true, null);
    ledger.contacted(id, ProcessId.random(), host);
    ledger.contacted(id, null, host);
    assertThat(status(sandbox).steps().getLast().hosts()).containsExactly(host);

    sandboxes.stop(owner, sandbox.id(), false);
    assertThat(ledger.identify("token of " + sandbox.id())).isEmpty();
  }

  private Sandbox startTwentyAtOnce(int expectedCreations) throws Exception {
    Callable<Sandbox> start = () -> start(StartRequest.builder().name("shared").goal("one goal"));
    List<Sandbox> replies = new ArrayList<>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<Sandbox> reply : threads.invokeAll(Collections.nCopies(20, start))) {
        replies.add(reply.get());
      }
    }
    assertThat(replies).extracting(Sandbox::id).containsOnly(replies.getFirst().id());
    assertThat(replies).extracting(Sandbox::status).containsOnly(SandboxStatus.READY);
    assertThat(replies).filteredOn(Sandbox::created).hasSize(expectedCreations);
    return replies.getFirst();
  }

  @Test
  void anAgentHasLeftOnceItsAdapterIsSilentOrSaysSo() {
    Caller agent = owner.inConversation("adapter");
    Sandbox sandbox = sandboxes.start(agent, StartRequest.builder().build());
    core.conversations().beat(agent, false);
    pass(Duration.ofSeconds(44));
    assertThat(status(sandbox).agent().state()).isEqualTo(Sandbox.AgentState.WORKING);
    pass(Duration.ofSeconds(1));
    assertThat(status(sandbox).agent().state()).isEqualTo(Sandbox.AgentState.LEFT);

    pass(Duration.ofMinutes(3));
    core.conversations().beat(agent, false);
    core.conversations().beat(caller(Scope.WRITE, "other").inConversation("adapter"), true);
    assertThat(status(sandbox).agent().state()).isEqualTo(Sandbox.AgentState.AWAY);
    core.conversations().beat(agent, true);
    assertThat(status(sandbox).agent().state()).isEqualTo(Sandbox.AgentState.LEFT);
  }
}
