package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.SaveRequest;
import dev.cubby.sdk.Step;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When checkpoints are left out, and when they go. */
@Hurried
@Tag("slow")
class CheckpointLimitsTest extends UndoFixture {
  @Test
  void theOldestUnnamedCheckpointsMakeRoom() {
    Step named = step("echo named > file");
    sandbox().save(new SaveRequest(name, named.id(), null));
    List<Step> steps =
        IntStream.rangeClosed(0, Hurried.CHECKPOINTS_KEPT)
            .mapToObj(number -> step("echo " + number + " > file"))
            .toList();

    patiently().until(() -> !snapshotsOnDisk().contains(steps.getFirst().checkpoint()));
    assertThat(checkpoints()).hasSize(Hurried.CHECKPOINTS_KEPT + 1);
    assertThat(refusal(() -> sandbox().rewind(steps.getFirst().id())).code())
        .isEqualTo(ErrorCode.NOT_FOUND);

    // This rewind's own undo pushes out the checkpoint that it goes to.
    sandbox().rewind(steps.get(1).id());
    assertThat(run("cat file")).isEqualTo("1\n");
    sandbox().rewind(name);
    assertThat(run("cat file")).isEqualTo("named\n");
  }

  @Test
  void checkpointsGoWithTheirSandboxAndSnapshotsWithTheirLastUser() {
    String unnamed = step("echo one > file").checkpoint();
    run("echo two > file");
    String named = sandbox().save(name).checkpoint();
    sandbox().diff(unnamed);
    sandbox().stop();
    patiently().untilAsserted(() -> assertThat(snapshotsOnDisk()).containsExactly(named));

    id = start(request().snapshot(name));
    cubby.client().snapshots().delete(name);
    run("rm file");
    awaitACollection();
    sandbox().rewind(steps().getFirst().id());
    assertThat(run("cat file")).isEqualTo("two\n");

    sandbox().stop();
    patiently().untilAsserted(() -> assertThat(snapshotsOnDisk()).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"head -c 6000000 /dev/urandom > bulk/file", "cd bulk; seq 300 | xargs touch"})
  void copiesAreAutomaticOnlyWhileCheapAndStatusSaysSo(String bulky) {
    assertThat(step("mkdir bulk").checkpoint()).isNotNull();
    assertThat(sandbox().status().checkpointNotice()).contains("only while that is cheap");

    String skipped = succeeded(exec(shell(bulky))).stepId();

    patiently().until(() -> sandbox().status().checkpointNotice().contains("got no checkpoint"));
    assertThat(sandbox().checkpoints(null).notice()).contains("Save one");
    assertThat(refusal(() -> sandbox().rewind(skipped)).message()).contains("too much to copy");
    assertThat(cubby.run("status", id).succeeded().stdout()).contains("too much to copy");

    String saved = sandbox().save().checkpoint();
    assertThat(step("rm -r bulk").checkpoint()).isNotNull();
    assertThat(sandbox().checkpoints(null).notice()).isNull();
    sandbox().rewind(saved);
    assertThat(run("ls bulk")).isNotEmpty();
  }

  private void awaitACollection() {
    SandboxClient passing = sandbox(start(request()));
    String garbage = passing.save().checkpoint();
    passing.stop();
    patiently().until(() -> !snapshotsOnDisk().contains(garbage));
  }
}
