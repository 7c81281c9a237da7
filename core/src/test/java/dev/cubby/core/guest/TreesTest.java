package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.NOT_FOUND;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TreesTest extends SandboxTestBase {
  @Test
  void aFingerprintSeesContentPathsExecuteBitsAndLinksButNoTimesOrEmptyFolders() {
    sh("mkdir a; echo 1 >a/x; ln -s x a/link");
    String first = fingerprint();
    sh("touch -d 2001-01-01 a/x; chmod g+w a/x; mkdir empty; mkfifo pipe");
    assertThat(fingerprint()).isEqualTo(first);

    Set<String> seen = new HashSet<>(Set.of(first));
    for (String change :
        List.of("echo 2 >a/x", "mv a/x a/y", "chmod +x a/y", "ln -sfn y a/link", ": >a/empty")) {
      sh(change);
      assertThat(seen.add(fingerprint())).as(change).isTrue();
    }
  }

  @Test
  void patternsLeaveOutWhatTheyMatchAndNoMore() {
    sh("mkdir -p a/b/c tmp; touch a/b/c/x.log a/tmp tmp/y top.log");
    assertThat(names("**/*.log")).containsExactly("a/tmp", "tmp/y");
    assertThat(names("*.log")).containsExactly("a/b/c/x.log", "a/tmp", "tmp/y");
    assertThat(names("**/tmp/")).containsExactly("a/b/c/x.log", "a/tmp", "top.log");
    assertThat(names("a/**/c", "t?p")).containsExactly("a/tmp", "top.log");
    assertThat(names("a/**/tmp", "\\*")).containsExactly("a/b/c/x.log", "tmp/y", "top.log");
  }

  @Test
  void aRestoredTreeEqualsTheSavedOneAndReplacesWhatWasThere() throws IOException {
    sh(
        """
        mkdir -p kept out/empty out/locked; echo safe >kept/file; seq 100000 >out/locked/big
        printf x >out/$'\\xff\\n'; ln -s ../kept out/link; chmod 555 out/locked; chmod 751 out/$'\\xff\\n'
        find out -exec touch -h -d '2001-02-03 04:05:06.789' {} +
        """);
    String describe = "find out -printf '%p %y %m %l %T@\\n' | sort | od -c; md5sum out/locked/big";
    String before = sh(describe);
    byte[] saved = save("/workspace/out");
    sh("touch out/stale; rmdir out/empty; ln -s ../kept out/empty; echo 1 >out/locked/big");

    trees().restore("/workspace/out", new DataInputStream(new ByteArrayInputStream(saved)));

    assertThat(sh(describe)).isEqualTo(before);
    assertThat(sh("cat kept/*")).isEqualTo("safe\n");
  }

  @Test
  void removingALinkSparesItsTargetAndRemovingNothingIsNoError() {
    sh("mkdir kept; touch kept/file; ln -s kept link");
    trees().remove("/workspace/link");
    trees().remove("/workspace/no/such");
    assertThat(sh("find . -mindepth 1")).isEqualTo("./kept\n./kept/file\n");
    assertRefused(NOT_FOUND, "/workspace/link", () -> save("/workspace/link"));
  }

  @Test
  void aHugeFileIsRefusedBeforeItIsRead() {
    sh("truncate -s 1T sparse");
    assertRefused(TOO_LARGE, "more than 1 MiB", this::fingerprint);
  }

  private byte[] save(String path) throws IOException {
    ByteArrayOutputStream saved = new ByteArrayOutputStream();
    trees().save(path, allowance(), new DataOutputStream(saved));
    return saved.toByteArray();
  }

  private String fingerprint() {
    return trees().fingerprint("/workspace", List.of(), Instant.EPOCH, allowance()).sha256();
  }

  private List<String> names(String... leftOut) {
    return trees().fingerprint("/workspace", List.of(leftOut), Instant.EPOCH, allowance()).recent();
  }

  private GuestTrees trees() {
    return guest.trees("user");
  }

  private static Allowance allowance() {
    return new Allowance(100, 1 << 20, LONG);
  }

  private String sh(String script) {
    return sandbox.output("set -e; " + script);
  }
}
