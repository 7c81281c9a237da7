package dev.cubby.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.call.Context;
import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.project.Caller;
import dev.cubby.core.snapshot.SnapshotCollector;
import dev.cubby.core.snapshot.SnapshotKeeper;
import dev.cubby.core.store.Row;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.core.workspace.Workspaces;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SpaceReport;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Workspace;
import dev.cubby.sdk.Workspace.Status;
import dev.cubby.sdk.WorkspaceRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class WorkspacesTest extends CoreFixture {
  private static final String FILES = "a year of work";

  @Test
  void aWorkspaceIsActiveThenRetainedThenArchivedThenRestoredForAFreshTerm() throws IOException {
    Sandbox sandbox = work();
    assertThat(thesis())
        .extracting(Workspace::status, Workspace::sandboxId)
        .containsExactly(Status.ACTIVE, sandbox.id());
    pass(Duration.ofDays(40));
    collect();
    assertThat(thesis().status()).isEqualTo(Status.ACTIVE);

    stop(sandbox);
    assertThat(thesis().retainedUntil()).isEqualTo(sandbox.createdAt().plus(Duration.ofDays(70)));
    pass(Duration.ofDays(29));
    collect();
    assertThat(thesis().status()).isEqualTo(Status.RETAINED);

    pass(Duration.ofDays(1));
    collect();
    assertThat(thesis().status()).isEqualTo(Status.ARCHIVED);
    assertThat(machine.disks).isEmpty();
    assertThat(archives())
        .singleElement()
        .satisfies(file -> assertThat(file).hasSize(thesis().bytes()));
    assertThat(refusal(this::work).next()).contains("cubby workspace restore " + thesis().id());

    assertThat(core.workspaces().restore(owner, "thesis", null).retainedUntil())
        .isEqualTo(sandbox.createdAt().plus(Duration.ofDays(100)));
    assertOnlyTheDiskIsLeft();
  }

  @Test
  void noSandboxStartsWhileItIsBeingArchivedOrRestored() {
    stop(work());
    machine.snapshots.takeGate = new CountDownLatch(1);
    assertThat(core.workspaces().archive(owner, "thesis", 0.0).status())
        .isEqualTo(Status.ARCHIVING);
    assertThat(refusal(this::work).code()).isEqualTo(ErrorCode.CONFLICT);
    assertThat(refusal(() -> core.workspaces().delete(owner, "thesis", false)).message())
        .contains("still archiving");
    machine.snapshots.takeGate.countDown();
    assertThat(core.workspaces().archive(owner, "thesis", null).status())
        .isEqualTo(Status.ARCHIVED);

    machine.snapshots.restoreGate = new CountDownLatch(1);
    assertThat(core.workspaces().restore(owner, "thesis", 0.0).status())
        .isEqualTo(Status.RESTORING);
    assertThat(refusal(this::work).code()).isEqualTo(ErrorCode.UNAVAILABLE);
    machine.snapshots.restoreGate.countDown();
    assertThat(core.workspaces().restore(owner, "thesis", null).status())
        .isEqualTo(Status.RETAINED);
    assertOnlyTheDiskIsLeft();
  }

  @Test
  void theArchiveHoldsTheLastWritesOfASandboxThatWasStillStopping() {
    Sandbox sandbox = work();
    machine.stopGate = new CountDownLatch(1);
    CompletableFuture<Void> stopping = CompletableFuture.runAsync(() -> stop(sandbox));
    awaitStatus(sandbox, SandboxStatus.STOPPING);

    assertThat(core.workspaces().archive(owner, "thesis", 0.3).status())
        .isEqualTo(Status.ARCHIVING);
    machine.files.replaceAll((_, _) -> "last words");
    machine.stopGate.countDown();
    stopping.join();
    core.workspaces().archive(owner, "thesis", null);
    core.workspaces().restore(owner, "thesis", null);

    collect();
    assertThat(machine.files.values()).containsExactly("last words");
  }

  @Test
  void anArchivingWhoseServerHasDiedIsUndoneAndItsLateResultThrownAway() {
    stop(work());
    machine.snapshots.takeGate = new CountDownLatch(1);
    core.workspaces().archive(owner, "thesis", 0.0);

    pass(Duration.ofMinutes(1)); // Its lease lapses.
    collect();
    assertThat(thesis().status()).isEqualTo(Status.RETAINED);
    assertThat(thesis().statusReason()).contains("could not be archived");

    machine.snapshots.takeGate.countDown();
    assertOnlyTheDiskIsLeft();
    assertThat(thesis().status()).isEqualTo(Status.RETAINED);
  }

  @Test
  void aDiskThatAppearsAfterItsRestoringWasUndoneIsStillDeleted() throws IOException {
    stop(work());
    core.workspaces().archive(owner, "thesis", null);
    machine.snapshots.restoreGate = new CountDownLatch(1);
    core.workspaces().restore(owner, "thesis", 0.0);
    DiskId late =
        new DiskId(store.read(db -> db.select("SELECT disk_id FROM workspaces").one(Row::asText)));

    core.archiver().recover();
    collect();
    machine.files.put(late, FILES);
    collect();

    assertThat(thesis().status()).isEqualTo(Status.ARCHIVED);
    assertThat(machine.disks).isEmpty();
    assertThat(archives()).hasSize(1);
  }

  @Test
  void aSnapshotThatTheWorkerFinishesAfterItsServerDiedIsStillDeleted() {
    stop(work());
    machine.snapshots.takeGate = new CountDownLatch(1);
    core.workspaces().archive(owner, "thesis", 0.0);
    SnapshotId late =
        await()
            .until(
                () -> store.read(db -> db.select("SELECT id FROM snapshots").first(Row::asText)),
                Optional::isPresent)
            .map(SnapshotId::new)
            .orElseThrow();
    Context restarted =
        new Context(
            store,
            vault(),
            store.hints(),
            core.settings(),
            InstantSource.fixed(thesis().createdAt()),
            "first",
            Runnable::run);
    SnapshotCollector collector =
        new SnapshotCollector(
            restarted, machine.machine(), new SnapshotKeeper(restarted, machine.machine()));

    collector.recover();
    collector.collect();
    machine.snapshots.stored.put(late, FILES);
    collector.collect();

    assertThat(machine.snapshots.stored).isEmpty();
  }

  @Test
  void aFailedArchivingKeepsTheDiskAndIsRetriedLater() {
    stop(work());
    machine.snapshots.hostFull = true;
    Problem problem = refusal(() -> core.workspaces().archive(owner, "thesis", null));
    assertThat(problem.code()).isEqualTo(ErrorCode.NO_CAPACITY);
    assertThat(problem.message()).contains("is as it was", "The host is full.");
    assertOnlyTheDiskIsLeft();

    machine.snapshots.hostFull = false;
    pass(Duration.ofDays(30));
    collect();
    assertThat(thesis())
        .extracting(Workspace::status, Workspace::statusReason)
        .containsExactly(Status.ARCHIVED, null);
  }

  @Test
  void aDamagedArchiveIsNamedAndKeptUntilItIsMended() throws IOException {
    stop(work());
    core.workspaces().archive(owner, "thesis", null);
    Path archive = archives().getFirst();
    byte[] good = Files.readAllBytes(archive);
    Files.write(archive, Arrays.copyOf(good, good.length - 1));

    assertThat(refusal(() -> core.workspaces().restore(owner, "thesis", null)).message())
        .contains(archive.getFileName().toString(), "damaged");
    collect();
    assertThat(archive).exists();

    Files.write(archive, good);
    core.workspaces().restore(owner, "thesis", null);
    assertOnlyTheDiskIsLeft();
  }

  @Test
  void deletingNeedsAFreeWorkspaceAndLeavesNeitherDiskNorArchive() {
    Sandbox sandbox = work();
    assertThat(refusal(() -> core.workspaces().delete(owner, "thesis", false)).message())
        .contains(sandbox.id());
    assertThat(refusal(() -> core.workspaces().archive(owner, "thesis", null)).message())
        .contains(sandbox.id());
    stop(sandbox);
    assertThat(core.workspaces().delete(owner, "thesis", true).wouldLose())
        .startsWith("Every file");
    assertOnlyTheDiskIsLeft();
    core.workspaces().delete(owner, "thesis", false);
    awaitEmptyMachine();

    stop(work());
    core.workspaces().archive(owner, "thesis", null);
    core.workspaces().delete(owner, "thesis", false);
    await().untilAsserted(() -> assertThat(archives()).isEmpty());
    assertThat(core.workspaces().list(owner).workspaces()).isEmpty();
  }

  @Test
  void anEmptyWorkspaceIsFoundByItsNameAndCanBeArchived() {
    Workspace empty = core.workspaces().create(owner, new WorkspaceRequest(" thesis "));
    assertThat(core.workspaces().create(owner, new WorkspaceRequest("thesis"))).isEqualTo(empty);
    assertThat(core.workspaces().archive(owner, empty.id(), null).status())
        .isEqualTo(Status.ARCHIVED);
    assertThat(core.workspaces().restore(owner, empty.id(), null).status())
        .isEqualTo(Status.RETAINED);
    assertThat(use(SpaceReport.Kind.WORKSPACES).count()).isOne();
    assertThat(work().workspace()).isEqualTo(empty.id());
  }

  @Test
  void aMistypedIdMakesNoEmptyWorkspace() {
    String cut = work().workspace().substring(0, 20);
    assertThat(refusal(() -> start(StartRequest.builder().workspace(cut))).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(core.workspaces().list(owner).workspaces()).hasSize(1);
  }

  @Test
  void anotherProjectSeesNothingAndOnlyAnAdminRestoresOrDeletes() {
    stop(work());
    String id = thesis().id();
    Workspaces workspaces = core.workspaces();
    Caller stranger = caller(Scope.ADMIN, "other");
    Caller writer = caller(Scope.WRITE, null);

    assertThat(workspaces.list(stranger).workspaces()).isEmpty();
    assertThat(
            List.of(
                refusal(() -> workspaces.describe(stranger, id)),
                refusal(() -> workspaces.archive(stranger, id, null)),
                refusal(() -> workspaces.restore(stranger, id, null)),
                refusal(() -> workspaces.delete(stranger, "thesis", false)),
                refusal(
                    () -> sandboxes.start(stranger, StartRequest.builder().workspace(id).build()))))
        .extracting(Problem::code)
        .containsOnly(ErrorCode.NOT_FOUND);
    assertThat(workspaces.create(stranger, new WorkspaceRequest("thesis")).id()).isNotEqualTo(id);
    assertThat(
            List.of(
                refusal(() -> workspaces.archive(caller(Scope.WRITE, null), id, null)),
                refusal(() -> workspaces.restore(writer, id, null)),
                refusal(() -> workspaces.delete(writer, id, true))))
        .extracting(Problem::code)
        .containsOnly(ErrorCode.FORBIDDEN);
  }

  private Sandbox work() {
    Sandbox sandbox = start(StartRequest.builder().workspace("thesis"));
    machine.files.put(machine.running.get(new SandboxId(sandbox.id())), FILES);
    return sandbox;
  }

  private void stop(Sandbox sandbox) {
    sandboxes.stop(owner, sandbox.id(), false);
  }

  private Workspace thesis() {
    return core.workspaces().describe(owner, "thesis");
  }

  private void collect() {
    core.archiver().collect();
  }

  private void assertOnlyTheDiskIsLeft() {
    await()
        .untilAsserted(() -> {
          collect();
          assertThat(
                  store.<Long>read(
                      db -> db.select("SELECT COUNT(*) FROM snapshots").one(Row::asNumber)))
              .isZero();
          assertThat(machine.snapshots.stored).isEmpty();
          assertThat(archives()).isEmpty();
          assertThat(machine.files.values()).containsExactly(FILES);
        });
  }

  private List<Path> archives() throws IOException {
    try (Stream<Path> files = Files.list(directory.resolve("blobs"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}
