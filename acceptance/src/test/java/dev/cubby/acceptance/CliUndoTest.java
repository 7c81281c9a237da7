package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class CliUndoTest extends UndoFixture {
  @Test
  void aMistakeIsSeenInStatusAndDiffThenRewound() {
    id = adopt(out("start", "--checkpoints", "--memory", "0.125 GiB").strip());
    Step good = step("printf 'a\\tb\\r\\n' > file");
    Step bad = step("printf 'a\\tc\\r\\n' > file; touch $'odd\\033[2J'");

    assertThat(out("status", id))
        .contains("of 128 MiB")
        .containsPattern(bad.id() + " .* M /workspace/file and 1 more ");
    assertThat(out("checkpoint", "ls", id))
        .containsSubsequence(bad.checkpoint(), good.checkpoint());
    assertThat(out("diff", id, good.id()))
        .isEqualTo("M /workspace/file\nA /workspace/odd\\u001b[2J\n");
    assertThat(out("diff", id, good.id(), "--patch")).contains("-a\tb\r\n+a\tc\r\n");
    assertThat(out("rewind", id, good.id(), "--dry-run"))
        .contains("would lose", "M /workspace/file");

    String undo = out("rewind", id, good.id()).strip().replaceFirst(".* ", "");
    assertThat(sandbox().files().read("file")).asString(UTF_8).isEqualTo("a\tb\r\n");
    sandbox().rewind(undo);
    assertThat(sandbox().files().read("file")).asString(UTF_8).isEqualTo("a\tc\r\n");
  }

  @Test
  void aSnapshotIsSavedRunAndRemoved() {
    run("echo prepared > file");
    String saved = out("checkpoint", "save", id, "--name", name).strip();

    assertThat(out("run", "--snapshot", name, "--", "cat", "file")).isEqualTo("prepared\n");
    assertThat(out("snapshot", "rm", "--dry-run", name)).startsWith(saved + " stays");
    assertThat(out("snapshot", "ls")).contains(saved, name);
    Outcome removed = cubby.run("snapshot", "rm", "no-such-snapshot", name);
    assertThat(removed.exitCode()).isEqualTo(ErrorCode.NOT_FOUND.exitCode());
    assertThat(removed.stdout()).isEqualTo(saved + " deleted\n");
  }

  @Test
  void forksAreFrozenParkedAndWoken() {
    run("echo source > file");
    List<String> forks = out("fork", id, "-n", "2").lines().map(this::adopt).toList();
    String one = forks.getFirst();
    String other = forks.getLast();

    assertThat(out("freeze", one)).isEqualTo(one + " frozen\n");
    assertThat(out("park", other)).isEqualTo(other + " parked\n");
    assertThat(out("wake", one, other)).isEqualTo(one + " ready\n" + other + " ready\n");
    assertThat(runIn(other, "cat file")).isEqualTo("source\n");
  }

  @Test
  void aRunKeepsItsFilesInAWorkspaceAndLeavesAnothersSandboxAlone() {
    out("run", "--workspace", name, "--", "echo kept > file");
    id = start(StartRequest.builder().workspace(name).goal("cubby run"));

    assertThat(cubby.run("run", "--workspace", name, "--", "rm file").stderr())
        .contains("in use by sandbox " + id);
    assertThat(run("cat file")).isEqualTo("kept\n");
  }

  @Test
  void aPatchHoldsNothingFromOutsideTheSandboxsDirectory() {
    run("echo in > file; echo out > /etc/foo; mkdir /workspace2; echo out > /workspace2/foo");
    run("mkdir .git; echo out > .git/foo");

    Outcome patch = cubby.run("diff", id, "--patch").succeeded();

    assertThat(patch.stdout()).contains("+++ b/file\n").doesNotContain("foo");
    assertThat(patch.stderr()).contains("outsidePatch");
    assertThat(sandbox().diff(null).outsidePatch()).contains("+++ /etc/foo\n", "/workspace2/foo");
  }

  @Test
  void anIncompletePatchIsAFailure() {
    run("seq 9000 > long");
    Outcome patch = cubby.run("diff", id, "-p");
    assertThat(patch.exitCode()).isEqualTo(ErrorCode.TOO_LARGE.exitCode());
    assertThat(patch.stderr()).contains("incomplete");
  }

  private String out(String... args) {
    return cubby.run(args).succeeded().stdout();
  }
}
