package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.FileChanges;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.RewindResult;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Step;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Putting a disk back, with the driver that this machine gets by itself. */
class RewindTest extends UndoFixture {
  @Test
  void aCheckpointIsFoundByIdByNameAndByStep() {
    Step one = step("echo one > file");
    Step two = step("echo two > file");
    run("echo three > file");
    sandbox().save(name);
    run("rm file");

    Map.of(one.checkpoint(), "one\n", two.id(), "two\n", name, "three\n")
        .forEach((checkpoint, content) -> {
          RewindResult result = sandbox().rewind(checkpoint);
          assertThat(result.id()).isEqualTo(id);
          assertThat(result.status()).isEqualTo(SandboxStatus.READY);
          assertThat(run("cat file")).isEqualTo(content);
        });
  }

  @Test
  void aRewindToTheStartIsUndoneByAnother() {
    run("echo work > file; rm /etc/issue");

    RewindResult rewound = sandbox().rewind(steps().getFirst().id());
    assertThat(run("ls -A; ls /etc/issue")).isEqualTo("/etc/issue\n");
    assertThat(compared(rewound.stepId()).changes())
        .isEqualTo(
            new FileChanges(List.of("/etc/issue"), List.of(), List.of("/workspace/file"), 2));

    assertThat(sandbox().checkpoints(null).checkpoints())
        .filteredOn(checkpoint -> checkpoint.id().equals(rewound.undo()))
        .singleElement()
        .matches(undo -> undo.stepId() == null);
    sandbox().rewind(rewound.undo());
    assertThat(run("cat file; test ! -e /etc/issue")).isEqualTo("work\n");
  }

  @Test
  void undoingARewindBringsBackWhatNoCheckpointHeld() {
    Step kept = step("echo one > file");
    exec(shell("echo late > file; echo written; sleep 600").readyLog("written"));

    sandbox().rewind(sandbox().rewind(kept.id()).undo());

    assertThat(run("cat file")).isEqualTo("late\n");
  }

  @Test
  void rewindingToAServersStepUndoesWhatFollowedWhetherOrNotItStillRuns() {
    ExecResult server = exec(shell("touch built; echo up; cat").readyLog("up"));
    run("rm built; touch damage");
    assertThat(sandbox().rewindDryRun(server.stepId()).changes().total()).isEqualTo(2);
    sandbox().process(server.execId()).input(new ProcessInputRequest("", true));
    assertThat(compared(server.stepId()).changes().added()).containsExactly("/workspace/built");

    sandbox().rewind(server.stepId());

    assertThat(run("ls")).isEqualTo("built\n");
  }

  @Test
  void aDryRunSaysWhatWouldGoAndChangesNothing() {
    Step kept = step("touch kept");
    run("touch later");
    String server = exec(shell("sleep 600").background(true)).execId();

    RewindResult preview = sandbox().rewindDryRun(kept.id());

    assertThat(preview.wouldLose()).contains("processes");
    assertThat(preview.changes().added()).containsExactly("/workspace/later");
    assertThat(steps()).extracting(Step::kind).doesNotContain("rewind");
    assertThat(sandbox().process(server).await(Duration.ZERO).stillRunning()).isTrue();
    assertThat(run("ls")).isEqualTo("kept\nlater\n");
  }

  @Test
  void aFrozenOrParkedSandboxIsRewoundAndReady() {
    Step kept = step("touch kept");
    for (Runnable rest : List.<Runnable>of(sandbox()::freeze, sandbox()::park)) {
      run("touch later");
      rest.run();

      assertThat(sandbox().rewind(kept.id()).status()).isEqualTo(SandboxStatus.READY);
      assertThat(run("ls")).isEqualTo("kept\n");
    }
  }

  @Test
  void commandsThatARewindEndsSayWhyAndKeepTheirOutput() {
    Step kept = step("touch kept");
    String server = exec(shell("echo so far; sleep 600").readyLog("so far")).execId();
    String waitedFor = exec(shell("sleep 600").waitUpTo(Duration.ZERO)).execId();

    sandbox().rewind(kept.id());

    for (String execId : List.of(server, waitedFor)) {
      ExecResult ended = sandbox().process(execId).await(PATIENCE);
      assertThat(ended.stillRunning()).isFalse();
      assertThat(ended.message()).contains("rewind");
    }
    assertThat(pagedStdout(server)).isEqualTo("so far\n");
    assertThat(run("cat /proc/[0-9]*/comm")).doesNotContain("sleep");
  }

  @Test
  void linksFifosEmptyFoldersAndAVirtualenvComeBack() {
    String listing = "find . -printf '%p %y %m %n %u %l\\n' | sort";
    run(
        """
        python3 -m venv --without-pip venv && echo one > linked && ln linked hard && mkfifo -m 640 fifo &&
        mkdir -m 2750 empty && chown user empty && ln -s /nowhere dangling
        """);
    String saved = run(listing);
    assertThat(sandbox().save(name).ready()).isTrue();
    run("touch later; rm -r hard fifo empty venv/bin");

    sandbox().rewind(name);

    assertThat(run(listing)).isEqualTo(saved).contains("./fifo p 640", "./hard f 644 2");
    assertThat(run("venv/bin/python -c 'import sys; print(sys.prefix)'"))
        .isEqualTo("/workspace/venv\n");
    assertThat(run("echo two >> hard; cat linked")).isEqualTo("one\ntwo\n");
  }

  @Test
  void aWrongCheckpointIsRefusedWithTheNextStep() {
    ExecResult command = succeeded(exec(shell("touch kept")));
    String foreignStep = sandbox(start(request())).exec("true").stepId();

    assertThat(refusal(() -> sandbox().rewind(command.execId())).next()).contains("stepId");
    assertThat(refusal(() -> sandbox().rewind(" ")).code()).isEqualTo(ErrorCode.INVALID);
    for (String unknown : List.of(foreignStep, name)) {
      assertThat(refusal(() -> sandbox().rewind(unknown)).code()).isEqualTo(ErrorCode.NOT_FOUND);
    }
    assertThat(run("ls")).isEqualTo("kept\n");
  }
}
