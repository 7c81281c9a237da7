package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.CheckpointPage;
import dev.cubby.sdk.Diff;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.FileChanges;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The checkpoints that steps get, and what they say has changed. */
class CheckpointTest extends UndoFixture {
  @Test
  void overRestASandboxHasOnlyTheCheckpointsThatAreSaved() {
    id = start(StartRequest.builder());
    String step = succeeded(exec(shell("echo one > file"))).stepId();

    assertThat(sandbox().status().checkpoints()).isFalse();
    assertThat(checkpoints()).isEmpty();
    assertThat(refusal(() -> sandbox().rewind(step)).message())
        .contains("without automatic checkpoints");

    String saved = sandbox().save().checkpoint();
    run("echo two > file");
    sandbox().rewind(saved);
    assertThat(run("cat file")).isEqualTo("one\n");
  }

  @Test
  void aStepThatChangedNothingOrIsReadOnlyGetsNoCheckpoint() {
    assertThat(step("true").changes().total()).isZero();
    Step wrote = step("echo one > file");
    Step looked = step("cat file /etc/passwd; ls -R /etc /workspace");
    succeeded(exec(shell("echo unannounced > other").readOnly(true)));

    assertThat(checkpoints())
        .singleElement()
        .satisfies(only -> {
          assertThat(only.id()).isEqualTo(wrote.checkpoint()).isEqualTo(looked.checkpoint());
          assertThat(only.stepId()).isEqualTo(wrote.id());
          assertThat(only.automatic() && only.exact()).isTrue();
          assertThat(only.changedFiles()).isOne();
        });
    assertThat(looked.changes().total()).isZero();
  }

  @Test
  void eachStepRecordsTheFilesThatItChanged() {
    assertThat(step("mkdir src; echo a > src/a; echo b > b; rm /etc/issue").changes())
        .isEqualTo(
            new FileChanges(
                List.of("/workspace/b", "/workspace/src/", "/workspace/src/a"),
                List.of(),
                List.of("/etc/issue"),
                4));
    assertThat(step("chmod +x b; rm -r src; echo '# note' >> /etc/profile; exit 0").changes())
        .isEqualTo(
            new FileChanges(
                List.of(), List.of("/etc/profile", "/workspace/b"), List.of("/workspace/src/"), 3));

    sandbox().files().write("sent", new byte[1]);
    assertThat(compared(steps().getLast().id()).changes().added())
        .containsExactly("/workspace/sent");
    Step failed = compared(exec(shell("rm b; false")).stepId());
    assertThat(failed.changes().deleted()).containsExactly("/workspace/b");
  }

  @Test
  void aStepWithManyChangesCountsThemAllAndListsSome() {
    Step many = step("seq 1000 | xargs touch");

    assertThat(many.changes().total()).isEqualTo(1000);
    assertThat(many.changes().added()).hasSize(100);
    assertThat(sandbox().status().steps().getLast().changes().added()).hasSize(5);
    assertThat(sandbox().diff(null).truncated()).isTrue();
  }

  @Test
  void aStepThatOverlapsAnotherIsMarkedInexact() {
    ExecResult slow =
        exec(shell("read line; echo $line > slow").keepStdinOpen(true).waitUpTo(Duration.ZERO));
    assertThat(step("touch meanwhile").exact()).isFalse();

    sandbox().process(slow.execId()).input(new ProcessInputRequest("done\n", true));
    assertThat(compared(slow.stepId()).exact()).isFalse();
    assertThat(step("touch alone").exact()).isTrue();
  }

  @Test
  void aCommandThatOutlastsItsCallIsRecordedWholeIfNothingFollowedIt() {
    ExecResult build =
        exec(shell("touch early; echo waiting; read line; touch late").readyLog("waiting"));
    assertThat(checkpoints()).singleElement().extracting(Snapshot::exact).isEqualTo(false);

    sandbox().process(build.execId()).input(new ProcessInputRequest("\n", true));

    Step ended = compared(build.stepId());
    assertThat(ended.changes().added()).containsExactly("/workspace/early", "/workspace/late");
    assertThat(ended.exact()).isTrue();
    assertThat(sandbox().diff(ended.id()).total()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"git apply", "patch -p1 --binary --batch"})
  void aDiffsPatchTurnsTheOldFilesIntoTheNew(String apply) {
    String before =
        step("""
        seq 100 > long; printf 'a\\r\\nb\\r\\n' > crlf; printf 'no end' > open; echo gone > gone
        echo 日本 > 'a b 日.txt'; echo text > emptied; : > filled; : > blank; echo x > 'q"uo\\te'
        """)
            .id();
    String copy = fork(new ForkRequest(null, 1, null, null)).getFirst();
    run(
        """
        sed -i 's/^5$/five/; /^90$/d' long; printf 'a\\r\\nc\\r\\n' > crlf; printf 'still none' > open
        rm gone; echo 語 >> 'a b 日.txt'; : > emptied; echo text > filled; echo y > 'q"uo\\te'
        mkdir -p new/deep; printf -- '-- x\\n++ y\\n' > new/deep/file; echo z > $'new/a\\tb'
        """);

    Diff diff = sandbox().diff(before);

    assertThat(diff.truncated()).isFalse();
    assertThat(diff.deleted()).containsExactly("/workspace/gone");
    succeeded(sandbox(copy).exec(shell(apply).stdin(diff.patch()).build()));
    String contents = "find . -type f -print0 | sort -z | xargs -0 sha256sum";
    assertThat(runIn(copy, contents)).isEqualTo(run(contents));
  }

  @Test
  void aDiffNamesABinaryFileAndWakesNothing() {
    run("printf 'a\\0b' > binary");
    sandbox().park();

    assertThat(sandbox().diff(null))
        .isEqualTo(
            new Diff(1, List.of("/workspace/binary"), List.of(), List.of(), "", null, false));
    assertThat(sandbox().status().status()).isEqualTo(SandboxStatus.PARKED);
  }

  @Test
  void checkpointsComeInPagesThatJoinUp() {
    List<String> saved =
        IntStream.range(0, 32).mapToObj(_ -> sandbox().save().checkpoint()).toList();

    CheckpointPage first = sandbox().checkpoints(null);
    CheckpointPage last = sandbox().checkpoints(first.cursor());

    assertThat(last.cursor()).isNull();
    assertThat(
            Stream.of(first, last).flatMap(page -> page.checkpoints().stream()).map(Snapshot::id))
        .containsExactlyElementsOf(saved.reversed());
  }
}
