package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.ImagePullRequest;
import dev.cubby.sdk.TerminalSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pulls from a real registry, with the owner's key. */
@Tag("slow")
class ImagePullTest extends ImageFixture {
  @TempDir static Path folder;
  @AutoClose static TestRegistry open;
  @AutoClose static TokenService tokens;
  @TempDir Path dockerConfig;

  @BeforeAll
  static void fillRegistry() throws Exception {
    tokens = new TokenService(folder);
    open = TestRegistry.open(folder);
    TestImage image = TestImage.busybox("pulled");
    open.push("public/app", image, TestImage.OCI);
    open.push("team/app", image, TestImage.DOCKER);
  }

  @Test
  void commandsJobsTerminalsAndFilesAllGetAPulledImagesSettings() {
    String name = open.host() + "/public/app:v1";
    assertThat(cubby.run("image", "pull", name).succeeded().stdout()).isEqualTo(name + "\n");

    assertThat(markOf(name)).isEqualTo("pulled");
    String probe = "echo $(id -un) $PWD $V $(tool)";
    String job = exec(shell(probe).background(true)).execId();
    assertThat(
            List.of(
                run(probe),
                sandbox().process(job).await(PATIENCE).stdout(),
                exec(shell("tty -s && " + probe).terminal(new TerminalSize(24, 80))).stdout()))
        .containsOnly("app /srv/app a=b tool\n");
    sandbox().files().write("new/a.txt", "one\n".getBytes(UTF_8));
    run("echo two >> new/a.txt && touch /workspace/mine");
    assertThat(sandbox().files().read("/srv/app/new/a.txt"))
        .asString(UTF_8)
        .isEqualTo("one\ntwo\n");
  }

  @Test
  void bothFamiliesOfManifestAndADigestLeadToOneImage() {
    ImageInfo zstd = pull(open.host() + "/public/app:v1");
    ImageInfo gzip = pull(open.host() + "/team/app:v1");
    ImageInfo pinned = pull(open.host() + "/team/app@" + gzip.registryDigest());

    assertThat(List.of(gzip.digest(), pinned.digest())).containsOnly(zstd.digest());
    assertThat(cubby.run("image", "ls").succeeded().stdout()).contains("slim", pinned.name());
    assertThat(refusal(() -> pull(open.host() + "/team/app:v2")).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
  }

  @Test
  @Tag("root")
  void aPasswordComesFromDockersConfigFileAndIsKeptNowhere() throws IOException {
    try (TestRegistry registry = TestRegistry.withPassword(folder)) {
      String name = registry.host() + "/team/app:v1";
      String config = "\uFEFF{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}\r\n";
      String auth = TokenService.auth(TestRegistry.PASSWORD);

      assertThat(pull(name, config.formatted("other.example", auth)).stderr())
          .contains("only after a login");
      assertThat(pull(name, config.formatted(registry.host(), TokenService.auth("no"))).stderr())
          .contains("refused the login");
      assertThat(pull(name, "{\"auths\": s3cret").stderr())
          .contains("not JSON")
          .doesNotContain("s3cret");
      pull(name, config.formatted("https://" + registry.host() + "/v2/", auth)).succeeded();

      assertThat(markOf(name)).isEqualTo("pulled");
      assertThat(cubby.output()).doesNotContain("s3cret", auth);
      String serverData = cubby.installation().serverData().toString();
      assertThat(Outcome.of("grep", "-rlF", "-e", "s3cret", "-e", auth, serverData).exitCode())
          .isOne();
    }
  }

  @Test
  void aTokenIsHadAnonymouslyOrWithAHelpersPasswordOrAnIdentityToken() throws IOException {
    Path helper = dockerConfig.resolve("docker-credential-test");
    try (TestRegistry registry = TestRegistry.withTokens(folder, tokens)) {
      String name = registry.host() + "/team/app:v1";
      Files.writeString(
          helper,
          """
          #!/bin/sh
          [ "$1 $(cat)" = "get %s" ] && echo '{"Username": "%s", "Secret": "%s"}'
          """
              .formatted(registry.host(), TestRegistry.USER, TestRegistry.PASSWORD));
      assertThat(helper.toFile().setExecutable(true)).isTrue();

      assertThat(pull(registry.host() + "/public/app:v1").user()).isEqualTo("app");
      assertThat(refusal(() -> pull(name)).message()).contains("only after a login");
      pull(name, "{\"credsStore\": \"test\"}").succeeded();
      pull(
              name,
              "{\"auths\": {\"%s\": {\"identitytoken\": \"%s\"}}}"
                  .formatted(registry.host(), TokenService.REFRESH_TOKEN))
          .succeeded();
    }
  }

  @Test
  void aRegistryWithAnUnknownCertificateIsRefused() throws IOException {
    try (TestRegistry registry = TestRegistry.withTls(folder, tokens)) {
      assertThat(refusal(() -> pull(registry.host() + "/team/app:v1")).message())
          .contains("TLS failed");
    }
  }

  @Test
  void aLayerThatTheRegistryHasDamagedLeavesNothing() throws Exception {
    TestImage image = TestImage.busybox("damaged");
    open.push("damaged", image, TestImage.DOCKER);
    byte[] layer = image.blobs(TestImage.DOCKER).getLast();
    String hex = DigestUtils.sha256Hex(layer);
    Path stored =
        folder.resolve(
            "storage/docker/registry/v2/blobs/sha256/%s/%s/data"
                .formatted(hex.substring(0, 2), hex));
    List<String> before = unpacked(cubby);

    layer[4]++; // The time in gzip's header, which only the digest covers.
    Files.write(stored, layer);
    assertThat(refusal(() -> pull(open.host() + "/damaged:v1")).message())
        .contains(hex, "wrong digest");
    Files.write(stored, new byte[10]);
    assertThat(refusal(() -> pull(open.host() + "/damaged:v1")).message()).contains("cut short");

    assertThat(names()).isEmpty();
    assertThat(unpacked(cubby)).isSubsetOf(before);
  }

  private ImageInfo pull(String name) {
    return images().pull(new ImagePullRequest(name, null, (double) PATIENCE.toSeconds())).image();
  }

  private Outcome pull(String name, String config) throws IOException {
    Files.writeString(dockerConfig.resolve("config.json"), config);
    ProcessBuilder command = cubby.command("image", "pull", name);
    command.environment().put("DOCKER_CONFIG", dockerConfig.toString());
    command.environment().merge("PATH", dockerConfig.toString(), (old, more) -> more + ":" + old);
    return Outcome.of(command);
  }
}
