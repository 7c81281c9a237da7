package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Workspace.Status;
import dev.cubby.sdk.WorkspaceClient;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkspaceTest extends SandboxFixture {
  private static final String NAME = "Thèse 2/b";

  private static final String AWKWARD_TREE =
      """
      set -e
      python3 -m venv --without-pip venv
      echo linked > one; ln one two; mkfifo pipe; mkdir -m 2750 empty; ln -s /nowhere dangling
      echo secret > 'odd name 日'; chown 1000:1000 'odd name 日'; chmod 4711 'odd name 日'
      python3 -c 'import os; os.setxattr("one", "user.note", b"kept")'
      truncate -s 5M holes; echo end >> holes
      install -m 755 /dev/stdin /usr/local/bin/greet <<< 'echo hello'
      rm -r /usr/share/perl5/Debconf /etc/issue; mkdir /usr/share/perl5/Debconf
      """;

  private static final String INVENTORY =
      """
      set -e
      find /workspace /usr/local/bin /usr/share/perl5/Debconf /etc/issue* \\
        \\( -type d -printf '%p %m %U:%G\\n' -o -printf '%p %y %m %U:%G %n %s %l %Ts\\n' \\) | sort
      find /workspace -type f -exec sha256sum {} + | sort
      venv/bin/python -c 'import os, sys; print(sys.prefix, os.getxattr("two", "user.note"))'
      greet
      """;

  @AfterEach
  void deleteWorkspace() {
    sandbox().stop();
    workspaces().delete(NAME);
  }

  @Test
  void filesAndInstalledThingsOutliveSandboxesByNameByIdAndOverCubbyDown() {
    enter(NAME);
    run("echo one > log; install -m 755 /dev/stdin /usr/local/bin/greet <<< 'echo hello'");
    String workspace = sandbox().status().workspace();
    assertThat(sandbox().stopDryRun().wouldLose()).contains("files would stay");

    enter(workspace);
    run("echo two >> log");
    assertThat(start(StartRequest.builder().workspace(NAME))).isEqualTo(id);
    sandbox().stop();
    cubby.down();
    cubby.up();

    assertThat(workspaces().get(NAME).status()).isEqualTo(Status.RETAINED);
    enter(NAME);
    assertThat(run("cat log; greet")).isEqualTo("one\ntwo\nhello\n");
  }

  @Test
  void aRewindInsideAWorkspaceIsWhatTheNextSandboxFinds() {
    enter(NAME);
    run("echo good > state");
    enter(NAME);
    String good = exec(ExecRequest.shell("echo better > state")).stepId();
    run("echo bad > state; rm -rf /usr/share/perl5");

    sandbox().rewind(good);
    enter(NAME);

    assertThat(run("cat state; ls -d /usr/share/perl5")).isEqualTo("better\n/usr/share/perl5\n");
  }

  @Test
  void anArchiveRestoresExactly() {
    enter(NAME);
    run(AWKWARD_TREE);
    String before = run(INVENTORY);
    sandbox().stop();

    assertThat(cubby.run("workspace", "archive", NAME).succeeded().stdout())
        .endsWith(" archived\n");
    assertThat(workspaces().get(NAME).bytes()).isBetween(1L, 1L << 20);
    assertThat(cubby.run("workspace", "ls").succeeded().stdout())
        .containsPattern(NAME + " +archived");
    assertThat(refusal(() -> start(StartRequest.builder().workspace(NAME))).next())
        .contains("workspace restore");
    assertThat(cubby.run("workspace", "rm", "--dry-run", NAME).succeeded().stdout())
        .contains("compressed");
    assertThat(cubby.run("workspace", "restore", NAME).succeeded().stdout())
        .endsWith(" retained\n");

    enter(NAME);
    assertThat(run(INVENTORY))
        .isEqualTo(before)
        .contains("/workspace/venv b'kept'")
        .doesNotContain("/etc/issue ");
  }

  @Test
  void killingTheServerWhileItArchivesOrRestoresLosesNothing() {
    enter(NAME);
    String sum =
        run(
            "python3 -c 'import random; random.seed(1); open(\"big\","
                + " \"wb\").write(random.randbytes(60 << 20))'; sha256sum big");
    sandbox().stop();

    workspaces().archive(NAME, Duration.ofMillis(100));
    cubby.restart(Part.SERVER);
    assertThat(workspaces().get(NAME).status()).isIn(Status.RETAINED, Status.ARCHIVED);
    assertThat(workspaces().archive(NAME, PATIENCE).status()).isEqualTo(Status.ARCHIVED);

    workspaces().restore(NAME, Duration.ofMillis(100));
    cubby.restart(Part.SERVER);
    assertThat(workspaces().get(NAME).status()).isIn(Status.RETAINED, Status.ARCHIVED);
    assertThat(workspaces().restore(NAME, PATIENCE).status()).isEqualTo(Status.RETAINED);

    enter(NAME);
    assertThat(run("sha256sum big")).isEqualTo(sum);
  }

  /** Stops the present sandbox, and goes on in a new one. */
  private void enter(String workspace) {
    sandbox().stop();
    id = start(StartRequest.builder().workspace(workspace).checkpoints(true));
  }

  private WorkspaceClient workspaces() {
    return cubby.client().workspaces();
  }
}
