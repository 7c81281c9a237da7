package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.TerminalSize;
import dev.cubby.worker.image.ImageStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On an image with nothing but BusyBox, and its own user, directory, variable and PATH. */
@Tag("root")
class EnvironmentTest extends SandboxFixture {
  private static final String IMAGE = "busybox-app";
  private static final String RECIPE =
      """
      mkdir -p root/bin root/etc root/opt/x/bin root/srv/app
      cd root
      cp /bin/busybox bin/
      for name in sh id cat; do ln -s busybox bin/$name; done
      printf 'root:x:0:0::/root:/bin/sh\\napp:x:1500:1500::/srv/app:/bin/sh\\n' > etc/passwd
      printf 'root:x:0:\\napp:x:1500:\\n' > etc/group
      printf '#!/bin/sh\\necho tool\\n' > opt/x/bin/tool
      chmod -R a+rX .
      chmod a+x opt/x/bin/tool
      chown 1500:1500 srv/app
      tar -cf ../layer.tar .
      """;

  @BeforeAll
  static void addImage(TestInstallation cubby, @TempDir Path scratch) throws IOException {
    Outcome.of(new ProcessBuilder("sh", "-ec", RECIPE).directory(scratch.toFile())).succeeded();
    new ImageStore(cubby.installation())
        .add(
            IMAGE,
            scratch.resolve("layer.tar"),
            Map.of("PATH", "/opt/x/bin:/bin", "V", "image"),
            "app",
            "/srv/app");
  }

  @Test
  void commandsJobsAndTerminalsAllGetTheImagesSettings() {
    id = start(StartRequest.builder().image(IMAGE));
    String probe = "echo $(id -un) $PWD $V $(tool)";
    String job = exec(shell(probe).background(true)).execId();
    assertThat(
            List.of(
                run(probe),
                sandbox().process(job).await(PATIENCE).stdout(),
                exec(shell(probe).terminal(new TerminalSize(24, 80))).stdout()))
        .containsOnly("app /srv/app image tool\n");
  }

  @Test
  void theCallBeatsTheSandboxWhichBeatsTheImage() {
    id = start(StartRequest.builder().image(IMAGE).env("V", "sandbox"));
    String awkward = "it's \"quoted\"\n$(id) second line";
    assertThat(exec(shell("printf %s \"$V\"").env("V", awkward)).stdout()).isEqualTo(awkward);
    assertThat(run("printf %s \"$V\"")).isEqualTo("sandbox");
  }

  @Test
  void aMissingDirectoryOrUserIsNamedAndNothingRuns() {
    assertThat(refusal(() -> exec(shell("touch /tmp/ran").cwd("no/such"))).message())
        .contains("/workspace/no/such");
    assertThat(refusal(() -> exec(shell("touch /tmp/ran").user("nemo"))).message())
        .contains("nemo");
    assertThat(run("ls /tmp; pwd; readlink -f /work")).isEqualTo("/workspace\n/workspace\n");
  }

  @Test
  void aDeletedWorkspaceIsMadeAgainAndGitCanCommitInIt() {
    run("cd /; rm -rf /workspace");
    assertThat(run("pwd; git init -q . && git commit -q --allow-empty -m first"))
        .isEqualTo("/workspace\n");
  }

  @Test
  void uploadsBelongToTheImagesUser() {
    id = start(StartRequest.builder().image(IMAGE));
    sandbox().files().write("new/dir/a.txt", "one\n".getBytes(UTF_8));
    assertThat(run("echo two >> new/dir/a.txt && echo three > new/dir/b.txt && cat new/dir/*"))
        .isEqualTo("one\ntwo\nthree\n");
    assertThat(refusal(() -> sandbox().files().write("/etc/passwd", new byte[0])).code())
        .isEqualTo(ErrorCode.FORBIDDEN);
  }

  @Test
  void theSlimImagesUserHasSudo() {
    assertThat(exec(shell("touch mine && id -un && sudo id -un").user("user")).stdout())
        .isEqualTo("user\nroot\n");
  }
}
