package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedInstallation.class)
@Tag("slow")
class CliCopyTest {
  private static final String DESCRIBE_TREE =
      "find . -mindepth 1 -printf '%y %m %p %l\\n' | LC_ALL=C sort; find . -type f -exec sha256sum"
          + " {} + | LC_ALL=C sort";

  private final TestInstallation cubby;
  private final String id;
  private final SandboxClient sandbox;
  @TempDir Path here;

  CliCopyTest(TestInstallation cubby) {
    this.cubby = cubby;
    id = cubby.client().start(StartRequest.builder().build()).id();
    sandbox = cubby.client().sandbox(id);
  }

  @AfterEach
  void stopSandbox() {
    sandbox.stop();
  }

  @Test
  void folderTravelsThereAndBackUnchanged() {
    local(
        """
        mkdir -p app/empty app/sub && cd app
        head -c 3000000 /dev/urandom > sub/random; : > zero; echo a > '日 本:x'; echo b > $(printf 'n%.0s' {1..200})
        echo 'echo ran' > tool; chmod 755 tool; chmod 600 zero; ln -s sub/random near; ln -s /etc/passwd far
        """);
    String tree = local("cd app; " + DESCRIBE_TREE);

    cp("app", id + ":").succeeded();
    assertThat(sandbox.exec("cd app; " + DESCRIBE_TREE).stdout()).isEqualTo(tree);

    cp(id + ":app", "back").succeeded();
    assertThat(local("cd back; " + DESCRIBE_TREE)).isEqualTo(tree);
    assertThat(here.toFile().list()).containsExactlyInAnyOrder("app", "back");
  }

  @Test
  void filesKeepTheirModeAndGoInsideAFolder() {
    local(
        "echo 'echo ran' > tool; chmod 755 tool; : > empty; mkdir out; echo old > out/empty; chmod"
            + " 600 out/empty");

    cp("tool", "empty", id + ":/tmp").succeeded();
    assertThat(sandbox.exec("/tmp/tool").stdout()).isEqualTo("ran\n");

    cp(id + ":/tmp/tool", id + ":/tmp/empty", "out").succeeded();
    assertThat(local("out/tool; stat -c '%a %s' out/empty")).isEqualTo("ran\n600 0\n");
  }

  @Test
  void contentsAreMergedIntoAFolderThatExists() {
    sandbox.exec("mkdir -p d/sub; echo new > d/sub/a");
    local("mkdir -p out/sub; echo old > out/sub/a; echo mine > out/sub/b");

    cp(id + ":d/.", "out").succeeded();

    assertThat(local("cat out/sub/*; ls -A out")).isEqualTo("new\nmine\nsub\n");
  }

  @Test
  void linkFromOneDownloadDoesNotRedirectTheNext() {
    local("mkdir out private; echo mine > private/key");
    sandbox.exec("ln -s ../private door; ln -s ../private/key note");
    cp(id + ":.", "out").succeeded();
    sandbox.exec("rm door note; mkdir door; echo theirs | tee door/key note");

    assertThat(cp(id + ":door", "out").exitCode()).isEqualTo(ErrorCode.CONFLICT.exitCode());
    assertThat(cp(id + ":note", "out/note").exitCode()).isEqualTo(ErrorCode.CONFLICT.exitCode());

    assertThat(here.resolve("private/key")).hasContent("mine");
  }

  @Test
  void downloadThatFailsHalfWayLeavesNothing() {
    sandbox.exec(
        "mkdir d; for i in $(seq 20); do head -c 500000 /dev/zero > d/$i; done; mkdir d/z; touch"
            + " d/z/secret; chmod 600 d/z/secret");

    assertThat(cp("--user", "user", id + ":d", "out").exitCode()).isNotZero();

    assertThat(here).isEmptyDirectory();
  }

  @Test
  void refusalOfALargeUploadArrivesAsItself() {
    local("mkdir big; truncate -s 50M big/file");

    for (String source : List.of("big", "big/file")) {
      assertThat(cp("--user", "user", source, id + ":/etc").stderr()).contains("Permission denied");
    }
  }

  @Test
  void mistakesAreNamed() {
    local("touch file");

    assertThat(cp("missing", id + ":").stderr()).contains("missing: no such file");
    assertThat(cp(id + ":missing", ".").stderr()).contains("/workspace/missing");
    assertThat(cp("file", id + ":new/").stderr()).contains("not a folder");
    assertThat(cp("file", "other").stderr()).contains("SANDBOX:PATH");
  }

  private Outcome cp(String... args) {
    ProcessBuilder command = cubby.command("cp").directory(here.toFile());
    command.command().addAll(List.of(args));
    command.command().addAll(0, List.of("sh", "-c", "umask 022; exec \"$@\"", "sh"));
    return Outcome.of(command);
  }

  private String local(String script) {
    return Outcome.of(
            new ProcessBuilder("bash", "-e").directory(here.toFile()), "umask 022\n" + script)
        .succeeded()
        .stdout();
  }
}
