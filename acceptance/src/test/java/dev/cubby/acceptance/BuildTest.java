package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ExecRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class BuildTest extends SandboxFixture {
  private static final String SOURCES = "mkdir -p src; echo one >src/a";
  private static final String COMPILE =
      "echo ran >>/tmp/runs; mkdir -p dist; cat src/* >dist/all; echo done; echo careful >&2";
  private static final String GATED = "until [ -e /tmp/go ]; do sleep 0.05; done; " + COMPILE;

  @BeforeEach
  void writeSources() {
    cubby.client().clearBuildCache();
    run(SOURCES);
  }

  @Test
  void aHitRestoresTheOutputsInAnotherSandboxAsAStepWithItsCheckpoint() {
    String cmd = COMPILE + "; seq 20000; mkdir -p bin/x; ln -s ../../dist bin/x/link";
    ExecResult first = succeeded(build(request(cmd).out("bin/x/link")));
    assertThat(first.reused()).isFalse();
    assertThat(first.message()).contains("Cached");

    id = start(StartRequest.builder().checkpoints(true));
    run(SOURCES + "; mkdir dist .git; touch dist/stale .git/HEAD");
    ExecResult second = succeeded(build(request(cmd).out("./bin/x/link").dir("/workspace/")));

    assertThat(second.reused()).isTrue();
    assertThat(second.stdout()).isEqualTo(first.stdout());
    assertThat(second.stderr()).isEqualTo("careful\n");
    assertThat(pagedStdout(second.execId())).isEqualTo("done\n" + numbers(1, 20_000));
    assertThat(run("ls dist; cat bin/x/link/all; ! test -e /tmp/runs")).isEqualTo("all\none\n");
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> {
          Step step = step(second);
          assertThat(step.kind()).isEqualTo("build");
          assertThat(step.ok()).isTrue();
          assertThat(step.checkpoint()).isNotNull();
        });
  }

  @Test
  void eachPartOfTheKeyMakesAMissAndWhatIsExcludedDoesNot() {
    run("chmod 777 . ; touch /tmp/runs; chmod 666 /tmp/runs");
    assertThat(build(request(COMPILE).user("user")).reused()).isFalse();
    assertThat(build(request(COMPILE)).reused()).isFalse();
    assertThat(build(request(COMPILE + "; true")).reused()).isFalse();
    assertThat(build(request(COMPILE).env("MODE", "fast")).reused()).isFalse();
    run("touch src/a notes.log");
    assertThat(build(request(COMPILE).exclude("*.log")).reused()).isTrue();
    run("rm notes.log; echo two >src/a");
    assertThat(build(request(COMPILE)).reused()).isFalse();

    id = start(StartRequest.builder().env("MODE", "slow"));
    run(SOURCES);
    assertThat(build(request(COMPILE)).reused()).isFalse();
    assertThat(build(request(COMPILE).env("MODE", "fast")).reused()).isTrue();
  }

  @Test
  void anotherProjectSharesNothingAndAReaderClearsNothing() {
    build(request(COMPILE));
    try (CubbyClient other = client(new KeyRequest("other", null, "other-builders"));
        CubbyClient reader = client(new KeyRequest("reader", Scope.READ, null))) {
      SandboxClient theirs =
          other.sandbox(other.start(StartRequest.builder().size(0.5).build()).id());
      theirs.exec(SOURCES);
      assertThat(theirs.build(request(COMPILE).build()).reused()).isFalse();
      theirs.stop();
      other.clearBuildCache();
      assertThat(refusal(() -> other.sandbox(id).build(request(COMPILE).build())).code())
          .isEqualTo(ErrorCode.NOT_FOUND);
      assertThat(refusal(reader::clearBuildCache).code()).isEqualTo(ErrorCode.FORBIDDEN);
      assertThat(reader.buildCache().builds()).isEqualTo(1);
    }
  }

  @Test
  void whatCannotBeTrustedIsNotCachedAndTheResultSaysWhy() {
    assertThat(build(request(COMPILE + "; exit 3")).message()).contains("Not cached: it failed");
    assertThat(build(request("sleep 600").timeout(Duration.ofMillis(100))).message())
        .contains("Not cached: it did not finish");
    run("mkdir -p dist; touch dist/stale");
    assertThat(build(request("true")).message()).contains("missing: /workspace/dist");
    assertThat(build(request(COMPILE + "; touch src/a.o")).message())
        .contains("its inputs changed", "src/a.o");
    run("truncate -s 3G huge");
    assertThat(succeeded(build(request(COMPILE))).message()).contains("more than 2 GiB");

    assertThat(cubby.client().buildCache().builds()).isZero();
  }

  @Test
  void aFailedBuildSaysWhatItDeletedAndHowToGetItBack() {
    assertThat(build(request("false")).message()).doesNotContain("deleted");
    assertThat(cubby.run("build", id, "--out", "src", "--", "false").stderr())
        .contains("deleted what out names: /workspace/src.", "No checkpoint");

    id = start(StartRequest.builder().checkpoints(true));
    String sources = exec(ExecRequest.shell(SOURCES)).stepId();
    assertThat(build(request("true").out("src")).message())
        .contains("deleted what out names: /workspace/src.", "rewind to step " + sources);
    sandbox().rewind(sources);
    assertThat(run("cat src/a")).isEqualTo("one\n");
  }

  @Test
  void aRefusedBuildDeletesNothing() {
    assertThat(refusal(() -> build(request("true").out("."))).message()).contains("not inside");
    assertThat(refusal(() -> build(request("true").dir("lib"))).message()).contains("/lib");
    assertThat(refusal(() -> build(request(" ").out("src"))).code()).isEqualTo(ErrorCode.INVALID);
    assertThat(run("cat src/a")).isEqualTo("one\n");
  }

  @Test
  void aLongBuildIsJoinedByARepeatedCallAndCachedEvenAfterARestart() {
    ExecResult begun = build(request(GATED).waitUpTo(Duration.ZERO));
    assertThat(begun.stillRunning()).isTrue();
    assertThat(build(request(GATED).waitUpTo(Duration.ZERO)).execId()).isEqualTo(begun.execId());

    cubby.restart(Part.SERVER);
    assertThat(step(begun).ok()).isNull();
    assertThat(release(begun, "true").message()).isEqualTo("Cached for the project.");

    ExecResult again = build(request(GATED));
    assertThat(again.reused()).isTrue();
    assertThat(again.stdout()).isEqualTo("done\n");
    assertThat(run("cat /tmp/runs")).isEqualTo("ran\n");
  }

  @Test
  void aBuildWhoseFilesOthersMayHaveChangedIsNotCached() {
    ExecResult overlapped = build(request(GATED).waitUpTo(Duration.ZERO));
    String meddler = exec(ExecRequest.shell("mkdir dist; touch dist/foreign")).stepId();
    assertThat(release(overlapped, "true").message()).contains("Not cached", meddler);

    run("rm /tmp/go");
    ExecResult undermined = build(request(GATED).waitUpTo(Duration.ZERO));
    assertThat(release(undermined, "echo two >src/a").message()).contains("inputs changed");

    String earlier = exec(ExecRequest.shell("sleep 600").waitUpTo(Duration.ZERO)).stepId();
    assertThat(build(request(COMPILE)).message()).contains("Not cached", earlier);
    assertThat(cubby.client().buildCache().builds()).isZero();
  }

  @Test
  @Tag("root")
  void aDamagedOrMissingBlobIsAMiss() throws IOException {
    List<Path> others = blobs();
    build(request(COMPILE));
    Path blob = newBlob(others);
    byte[] bytes = Files.readAllBytes(blob);
    bytes[bytes.length / 2] ^= 1;
    Files.write(blob, bytes);
    assertThat(succeeded(build(request(COMPILE))).reused()).isFalse();

    Files.delete(newBlob(others));
    assertThat(succeeded(build(request(COMPILE))).reused()).isFalse();
    assertThat(build(request(COMPILE)).reused()).isTrue();
    cubby.client().clearBuildCache();
    assertThat(blobs()).isSubsetOf(others);
  }

  @Test
  void filesLargerThanTheServersHeapPassThrough() {
    run("truncate -s 130M src/a");
    String sum = run("md5sum <src/a");
    build(request(COMPILE));
    run("rm -r dist");
    assertThat(build(request(COMPILE)).reused()).isTrue();
    assertThat(run("md5sum <dist/all")).isEqualTo(sum);
    cubby.client().clearBuildCache();
  }

  @Test
  void theCommandLineSharesTheCacheAndClearsIt() {
    build(request("cp -rv src dist"));
    Outcome reused = cubby.run("build", id, "--out", "dist", "--", "cp", "-rv", "src", "dist");
    assertThat(reused.succeeded().stdout()).contains("'src/a' -> 'dist/a'");
    assertThat(reused.stderr()).contains("Reused");
    assertThat(cubby.run("build", id, "--", "exit 3").exitCode()).isEqualTo(3);

    assertThat(cubby.run("cache", "clear", "--dry-run").stdout()).contains("1 cached build ");
    cubby.run("cache", "clear").succeeded();
    assertThat(cubby.run("cache", "status").stdout()).containsPattern("(?m)^0 +0 bytes");
  }

  private static BuildRequest.Builder request(String cmd) {
    return BuildRequest.shell(cmd).out("dist").waitUpTo(PATIENCE);
  }

  private ExecResult build(BuildRequest.Builder request) {
    return sandbox().build(request.build());
  }

  /** Lets a gated build end, from a step that claims to change nothing. */
  private ExecResult release(ExecResult build, String first) {
    succeeded(exec(ExecRequest.shell(first + "; touch /tmp/go").readOnly(true)));
    return succeeded(sandbox().process(build.execId()).await(PATIENCE));
  }

  private Step step(ExecResult result) {
    return sandbox().steps(null).steps().stream()
        .filter(step -> step.id().equals(result.stepId()))
        .findFirst()
        .orElseThrow();
  }

  private CubbyClient client(KeyRequest key) {
    return CubbyClient.create(cubby.url(), cubby.client().createKey(key).secret());
  }

  private Path newBlob(List<Path> others) throws IOException {
    List<Path> made = blobs().stream().filter(blob -> !others.contains(blob)).toList();
    assertThat(made).hasSize(1);
    return made.getFirst();
  }

  private List<Path> blobs() throws IOException {
    try (Stream<Path> files = Files.list(cubby.installation().serverData().resolve("blobs"))) {
      return files.toList();
    }
  }
}
