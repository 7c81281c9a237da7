package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.SnapshotClient;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Forks, and the named snapshots that outlive their sandboxes. */
class SnapshotTest extends UndoFixture {
  @Test
  void forksGetTheFilesAndVariablesAndGoTheirOwnWays() {
    id = start(request().env("V", "inherited").memoryMiB(96L));
    String server = exec(shell("echo source > file; echo up; sleep 600").readyLog("up")).execId();

    List<String> forks = fork(new ForkRequest(null, 2, null, null));

    assertThat(forks).hasSize(2).doesNotContain(id).doesNotHaveDuplicates();
    forks.forEach(fork -> runIn(fork, "echo $V %s >> file".formatted(fork)));
    for (String fork : forks) {
      assertThat(runIn(fork, "cat file")).isEqualTo("source\ninherited %s\n", fork);
      assertThat(runIn(fork, "cat /proc/[0-9]*/comm")).doesNotContain("sleep");
      assertThat(sandbox(fork).status().resources().memoryMiB()).isEqualTo(96);
    }
    assertThat(run("cat file")).isEqualTo("source\n");
    assertThat(sandbox().process(server).await(Duration.ZERO).stillRunning()).isTrue();
  }

  @Test
  void aNamedForkOfAnEarlierStepIsSafeToRepeatAndOutlivesItsSource() {
    Step earlier = step("echo one > file");
    run("echo two > file");
    ForkRequest request = new ForkRequest(earlier.id(), 2, name, null);

    List<String> forks = fork(request);
    assertThat(fork(request)).isEqualTo(forks);
    sandbox().stop();

    assertThat(runIn(name + "-2", "cat file; rm file")).isEqualTo("one\n");
    SandboxClient second = sandbox(forks.getLast());
    assertThat(second.diff(null).deleted()).containsExactly("/workspace/file");
    second.rewind(second.status().steps().getFirst().id());
    assertThat(second.exec("cat file").stdout()).isEqualTo("one\n");
  }

  @Test
  void tooManyForksAreRefusedWithTheLimit() {
    assertThat(refusal(() -> sandbox().fork(33)).next()).contains("1 to 32");
  }

  @Test
  void aSandboxStartsFromASnapshotWhoseOwnHasGone() {
    Step prepared = step("echo prepared > /opt/file");
    run("echo spoilt > /opt/file");
    String saved = sandbox().save(new SaveRequest(name, prepared.id(), null)).checkpoint();
    sandbox().stop();

    id = start(StartRequest.builder().snapshot(name));

    assertThat(run("cat /opt/file")).isEqualTo("prepared\n");
    assertThat(cubby.client().snapshots().get(name).id()).isEqualTo(saved);
    assertThat(cubby.client().snapshots().list()).extracting(Snapshot::id).contains(saved);
  }

  @Test
  void aNameMeansOneSnapshotUntilThatIsDeleted() {
    SnapshotClient snapshots = cubby.client().snapshots();
    run("echo one > file");
    String first = sandbox().save(name).checkpoint();
    assertThat(sandbox().save(name).checkpoint()).isEqualTo(first);
    String child = start(StartRequest.builder().snapshot(name));
    run("echo two > file");
    assertThat(refusal(() -> sandbox().save(name)).code()).isEqualTo(ErrorCode.CONFLICT);

    assertThat(snapshots.deleteDryRun(name).wouldLose()).contains(name);
    assertThat(snapshots.delete(name).id()).isEqualTo(first);

    assertThat(refusal(() -> start(StartRequest.builder().snapshot(name))).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(sandbox().save(name).checkpoint()).isNotEqualTo(first);
    assertThat(runIn(child, "cat file")).isEqualTo("one\n");
  }

  @Test
  void anotherProjectFindsNoneOfIt() {
    run("echo private > file");
    String saved = sandbox().save(name).checkpoint();
    KeyRequest key = new KeyRequest("stranger", Scope.WRITE, "undo-" + UUID.randomUUID());
    try (CubbyClient stranger =
        CubbyClient.create(cubby.url(), cubby.client().createKey(key).secret())) {
      SandboxClient mine = stranger.sandbox(id);
      SandboxClient own = stranger.sandbox(stranger.start(request().size(0.5).build()).id());
      try {
        assertThat(stranger.snapshots().list()).isEmpty();
        assertNotFound(
            () -> mine.checkpoints(null),
            mine::save,
            () -> mine.diff(null),
            () -> mine.rewind(saved),
            () -> mine.fork(1),
            mine::freeze,
            mine::park,
            mine::wake);
        for (String snapshot : List.of(saved, name)) {
          assertNotFound(
              () -> stranger.snapshots().get(snapshot),
              () -> stranger.snapshots().delete(snapshot),
              () -> stranger.start(StartRequest.builder().snapshot(snapshot).build()),
              () -> own.diff(snapshot),
              () -> own.rewind(snapshot),
              () -> own.save(new SaveRequest("taken", snapshot, null)),
              () -> own.fork(new ForkRequest(snapshot, 1, null, null)));
        }
        assertThat(own.save(name).checkpoint()).isNotEqualTo(saved);
        stranger.snapshots().delete(name);
      } finally {
        own.stop();
      }
    }
    assertThat(cubby.client().snapshots().get(name).id()).isEqualTo(saved);
  }

  private static void assertNotFound(Runnable... calls) {
    assertThat(calls)
        .allSatisfy(call -> assertThat(refusal(call::run).code()).isEqualTo(ErrorCode.NOT_FOUND));
  }
}
