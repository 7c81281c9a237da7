package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.StepId;
import dev.cubby.core.step.NewStep;
import dev.cubby.core.step.StepDisks;
import dev.cubby.core.step.StepTable;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.RewindRequest;
import dev.cubby.sdk.RewindResult;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.SaveResult;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The bookkeeping of undo, where a machine has to fail or stall at the right moment. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
class CheckpointsTest extends CoreFixture {
  private Sandbox sandbox;

  @BeforeEach
  void startSandbox() {
    serve(Map.of());
    sandbox = start(StartRequest.builder().checkpoints(true));
  }

  @Test
  void aRewindIsUndoneByRewindingToWhatItLeft() {
    String first = step("one");
    step("two");
    write(sandbox, "written by a background command");

    RewindResult rewound = rewind(first);
    assertThat(files(sandbox)).isEqualTo("one");

    rewind(rewound.undo());
    assertThat(files(sandbox)).isEqualTo("written by a background command");
    rewind(status(sandbox).steps().getFirst().id());
    assertThat(files(sandbox)).isEmpty();
    await().untilAsserted(() -> assertThat(machine.disks).hasSize(1));
  }

  @Test
  void aRewindOnAFullHostLosesNeitherSide() {
    String first = step("one");
    write(sandbox, "in no checkpoint");
    machine.snapshots.hostFull = true;

    assertThat(refusal(() -> rewind(first)).code()).isEqualTo(ErrorCode.NO_CAPACITY);
    reconcile();
    machine.snapshots.hostFull = false;

    core.rests().wake(owner, sandbox.id());
    assertThat(files(sandbox)).isEqualTo("one");
    rewind(checkpoints().getFirst().id());
    assertThat(files(sandbox)).isEqualTo("in no checkpoint");
  }

  @Test
  void theNextServerFinishesARewindHoweverLongItsCopyTakes() {
    String first = step("one");
    step("two");
    machine.snapshots.restoreGate = new CountDownLatch(1);
    RewindResult begun =
        core.checkpoints().rewind(owner, sandbox.id(), new RewindRequest(first, null, 0.0));
    pass(Duration.ofHours(1));
    assertThat(status(sandbox).status()).isEqualTo(SandboxStatus.STARTING);

    serve(Map.of());
    machine.snapshots.restoreGate.countDown();

    awaitStatus(sandbox, SandboxStatus.READY);
    assertThat(files(sandbox)).isEqualTo("one");
    rewind(begun.undo());
    assertThat(files(sandbox)).isEqualTo("two");
  }

  @Test
  void aWorkspaceKeepsItsFilesIfItsSandboxEndsHalfwayThroughARewind() {
    sandbox = start(StartRequest.builder().workspace("lasting").checkpoints(true));
    String first = step("one");
    step("two");
    machine.snapshots.restoreGate = new CountDownLatch(1);
    core.checkpoints().rewind(owner, sandbox.id(), new RewindRequest(first, null, 0.0));

    sandboxes.stop(owner, sandbox.id(), false);
    machine.snapshots.restoreGate.countDown();
    reconcile();

    assertThat(files(start(StartRequest.builder().workspace("lasting")))).isEqualTo("two");
  }

  @Test
  void aSaveThatDiedWithItsServerFreesItsName() {
    write(sandbox, "one");
    machine.snapshots.takeGate = new CountDownLatch(1);
    assertThat(
            core.checkpoints()
                .save(owner, sandbox.id(), new SaveRequest("base", null, 0.0))
                .ready())
        .isFalse();

    serve(Map.of());
    machine.snapshots.takeGate.countDown();

    assertThat(core.snapshots().list(owner).snapshots()).isEmpty();
    assertThat(save("base").ready()).isTrue();
  }

  @Test
  void aRepeatedSaveGivesTheSameSnapshotAndALaterOneIsRefused() {
    step("one");
    SaveResult saved = save("base");
    assertThat(save("base")).isEqualTo(saved);

    step("two");
    assertThat(refusal(() -> save("base")).code()).isEqualTo(ErrorCode.CONFLICT);
    assertThat(files(start(StartRequest.builder().snapshot("base")))).isEqualTo("one");
  }

  @Test
  void checkpointsRollOverByCountAndBySizeButNamedOnesStay() {
    serve(Map.of("checkpoint.keep-count", "4", "checkpoint.keep-bytes", "1000"));
    String first = step("one");
    save("kept");
    IntStream.range(0, 6).forEach(number -> step("number " + number));
    await().untilAsserted(() -> assertThat(checkpoints()).hasSize(5));
    assertThat(refusal(() -> rewind(first)).message()).contains("is gone");

    step("x".repeat(2000));
    step("small again");
    await()
        .untilAsserted(() ->
            assertThat(machine.snapshots.stored.values())
                .containsExactlyInAnyOrder("one", "x".repeat(2000), "small again"));
  }

  @Test
  void aForkKeepsTheCheckpointThatItStartedFromUntilItEnds() {
    serve(Map.of("storage.collect-interval", "20ms"));
    String first = step("one");
    step("two");
    Sandbox fork =
        core.checkpoints()
            .fork(owner, sandbox.id(), new ForkRequest(first, null, null, null))
            .sandboxes()
            .getFirst();

    sandboxes.stop(owner, sandbox.id(), false);
    await()
        .untilAsserted(() -> assertThat(machine.snapshots.stored.values()).containsExactly("one"));

    sandboxes.stop(owner, fork.id(), false);
    await().untilAsserted(() -> assertThat(machine.snapshots.stored).isEmpty());
    awaitEmptyMachine();
  }

  @Test
  void aForkThatDoesNotFitStartsNothing() {
    serve(Map.of("capacity.sandboxes", "2", "capacity.queue", "1"));

    assertThat(
            refusal(() ->
                    core.checkpoints()
                        .fork(owner, sandbox.id(), new ForkRequest(null, 3, null, 0.0)))
                .code())
        .isEqualTo(ErrorCode.NO_CAPACITY);

    assertThat(sandboxes.list(owner, true, null).sandboxes()).hasSize(1);
  }

  @Test
  void aStepThatWasTooCostlySaysSoAndMakesTheNextInexact() {
    machine.snapshots.costly = true;
    String skipped = step("one");
    assertThat(status(sandbox).checkpointNotice()).contains("got no checkpoint");
    assertThat(refusal(() -> rewind(skipped)).message()).contains("has no checkpoint", "last step");
    step("one and a half");
    assertThat(refusal(() -> rewind(skipped)).message()).doesNotContain("last step");

    machine.snapshots.costly = false;
    step("two");
    assertThat(status(sandbox).checkpointNotice()).isNull();
    assertThat(checkpoints()).singleElement().extracting(Snapshot::exact).isEqualTo(false);
  }

  @Test
  void aDiffKeepsCarriageReturnsAndMarksAMissingLastNewline() {
    String first = step("same\r\nold");
    write(sandbox, "same\r\nnew\n");

    assertThat(core.checkpoints().diff(owner, sandbox.id(), first).patch())
        .isEqualTo(
            """
            --- a/file
            +++ b/file
            @@ -1,2 +1,2 @@
             same\r
            -old
            \\ No newline at end of file
            +new
            """);
    await().untilAsserted(() -> assertThat(machine.snapshots.stored).hasSize(1));
  }

  @Test
  void aRepeatedRewindGivesTheSameUndo() {
    String first = step("one");
    step("two");
    RewindResult rewound = rewind(first);

    assertThat(rewind(first)).isEqualTo(rewound);
    rewind(rewound.undo());
    assertThat(files(sandbox)).isEqualTo("two");
  }

  @Test
  void whatALongCommandWroteAfterLaterStepsCanBeRewoundTo() {
    write(sandbox, "half installed");
    StepId install =
        store
            .write(db ->
                StepTable.add(
                    db,
                    new SandboxId(sandbox.id()),
                    NewStep.begun(NewStep.Kind.EXEC, "test", "install"),
                    now()))
            .id();
    store.change(db -> StepDisks.setReturned(db, install, true));
    sandboxes.use(owner, sandbox.id());
    String look = step("half installed");
    write(sandbox, "installed");
    store.change(db -> StepTable.finish(db, install, true));
    sandboxes.use(owner, sandbox.id());
    step("wrecked");

    Step beforeTheWreck = status(sandbox).steps().reversed().get(1);
    assertThat(beforeTheWreck.summary()).isEqualTo("The end of install");
    assertThat(rewind(beforeTheWreck.id()).exact()).isTrue();
    assertThat(files(sandbox)).isEqualTo("installed");
    assertThat(rewind(look).exact()).isFalse();
    assertThat(files(sandbox)).isEqualTo("half installed");
  }

  @Test
  void aNamedForkReturnsOnlyAnEarlierForkOfTheSameFiles() {
    sandbox = start(StartRequest.builder().name("dev").checkpoints(true));
    String first = step("one");
    step("two");
    assertThat(refusal(() -> fork("dev", null)).code()).isEqualTo(ErrorCode.CONFLICT);

    Sandbox fork = fork("try", null);
    assertThat(fork("try", null).id()).isEqualTo(fork.id());
    assertThat(refusal(() -> fork("try", first)).code()).isEqualTo(ErrorCode.CONFLICT);
    step("three");
    assertThat(refusal(() -> fork("try", null)).code()).isEqualTo(ErrorCode.CONFLICT);
  }

  @Test
  void aWorkspaceAsItWasFoundNeverRollsOver() {
    serve(Map.of("checkpoint.keep-count", "2"));
    sandbox = start(StartRequest.builder().workspace("lasting"));
    write(sandbox, "found");
    sandboxes.stop(owner, sandbox.id(), false);
    sandbox = start(StartRequest.builder().workspace("lasting").checkpoints(true));
    sandboxes.use(owner, sandbox.id());

    IntStream.range(0, 5).forEach(number -> step("number " + number));
    await().untilAsserted(() -> assertThat(checkpoints()).hasSize(3));

    rewind(status(sandbox).steps().getFirst().id());
    assertThat(files(sandbox)).isEqualTo("found");
  }

  @Test
  void aSlowDiffGoesOnAndIsAnsweredWhenAskedAgain() {
    serve(Map.of("call.wait", "300ms"));
    write(sandbox, "new");
    machine.snapshots.takeGate = new CountDownLatch(1);
    assertThat(refusal(() -> core.checkpoints().diff(owner, sandbox.id(), null)).message())
        .contains("still being compared");

    machine.snapshots.takeGate.countDown();

    await()
        .ignoreExceptions()
        .until(() -> core.checkpoints().diff(owner, sandbox.id(), null).total() == 1);
  }

  private Sandbox fork(String name, String checkpoint) {
    return core.checkpoints()
        .fork(owner, sandbox.id(), new ForkRequest(checkpoint, null, name, null))
        .sandboxes()
        .getFirst();
  }

  private void serve(Map<String, String> settings) {
    restart("first", settings);
    core.start();
  }

  /** A step that leaves these files, once its checkpoint has been tried. */
  private String step(String files) {
    write(sandbox, files);
    StepId step =
        store
            .write(db ->
                StepTable.add(
                    db,
                    new SandboxId(sandbox.id()),
                    NewStep.done(NewStep.Kind.WRITE, "test", "write"),
                    now()))
            .id();
    sandboxes.use(owner, sandbox.id());
    return step.value();
  }

  private SaveResult save(String name) {
    return core.checkpoints().save(owner, sandbox.id(), new SaveRequest(name, null, null));
  }

  private RewindResult rewind(String checkpoint) {
    return core.checkpoints()
        .rewind(owner, sandbox.id(), new RewindRequest(checkpoint, null, null));
  }

  private List<Snapshot> checkpoints() {
    return core.checkpoints().list(owner, sandbox.id(), null).checkpoints();
  }
}
