package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.SnapshotExport;
import dev.cubby.sdk.StartRequest;
import dev.cubby.worker.image.ImageStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Beside the shared installation, one with other ids and another slim, whose default registry is a
 * mirror with a company's certificate, and which collects images within seconds.
 */
@Tag("slow")
class SecondInstallationTest extends ImageFixture {
  private static final String LOOK =
      "cd /data; stat -c '%n %F %u:%g %a' *; stat -c %h file; cat link /etc/mark; ls /etc/group;"
          + " echo $V";

  @TempDir static Path folder;
  @AutoClose static TestRegistry mirror;
  @AutoClose static TestInstallation other;
  private static String firstSlim;

  @BeforeAll
  static void startAnother() throws Exception {
    TestImage image = TestImage.busybox("mirrored");
    try (TestRegistry open = TestRegistry.open(folder);
        TokenService authority = new TokenService(folder)) {
      open.push("hub/library/app", image, TestImage.DOCKER);
      mirror = TestRegistry.withTls(folder, authority);
      other =
          TestInstallation.start(
              Map.of(
                  "storage.collect-interval", "200ms", "image.keep-unused", "5s", "pool.size", "0"),
              up -> {
                up.environment().put("CUBBY_IMAGE_DEFAULT_REGISTRY", mirror.host() + "/hub");
                up.environment().put("NODE_EXTRA_CA_CERTS", authority.certificate().toString());
              });
    }
    firstSlim = unpacked(other).getFirst();
    Path layer = Files.write(folder.resolve("slim.tar"), image.layers().getFirst());
    new ImageStore(other.installation()).add("slim", layer, Map.of("V", "other"), "", "");
  }

  @Test
  void aStartPullsItsImageWhichIsCollectedOnceUnusedAndCanComeBack() {
    String key = other.client().createKey(new KeyRequest("agent", Scope.WRITE, "team")).secret();
    try (CubbyClient agent = CubbyClient.create(other.url(), key)) {
      SandboxClient sandbox = startIn(agent, StartRequest.builder().image("app:v1"));
      assertThat(sandbox.exec("cat /etc/mark").stdout()).isEqualTo("mirrored");
      ImageInfo pulled = agent.images().list().images().getLast();
      agent.images().delete(pulled.name());
      sandbox.stop();

      await()
          .atMost(PATIENCE)
          .untilAsserted(() ->
              assertThat(unpacked(other))
                  .doesNotContain(pulled.digest().substring("sha256:".length()), firstSlim));
      SandboxClient again = startIn(agent, StartRequest.builder().image("app:v1"));
      assertThat(again.exec("cat /etc/mark").stdout()).isEqualTo("mirrored");
      again.stop();
      assertThat(refusal(() -> startIn(agent, StartRequest.builder().image("silm"))).next())
          .contains("Did you mean slim?");
    }
  }

  @Test
  void aSnapshotMovesThereAndBackWithItsImageStoredOnce() throws IOException {
    assertThat(other.installation().firstHostId()).isNotEqualTo(cubby.installation().firstHostId());
    SandboxClient source = startIn(other.client(), StartRequest.builder());
    succeeded(
        source.exec(
            """
            mkdir -p /data/empty && cd /data && echo text > file && ln file twin && mkfifo pipe &&
            ln -s /data/file link && chown 1500:1501 file && chmod 4750 file &&
            rm /etc/group && echo moved > /etc/mark && touch /.wh.odd
            """));
    String seen = source.exec(LOOK).stdout();
    source.save("prepared");
    source.stop();
    Path file = folder.resolve("prepared.tar");

    Files.writeString(file, "mine");
    assertThat(other.run("snapshot", "export", "prepared", file.toString()).stderr())
        .contains("--force");
    assertThat(file).hasContent("mine");
    assertThat(
            other.run("snapshot", "export", "-f", "prepared", file.toString()).succeeded().stderr())
        .contains("left out", "/.wh.odd");
    cubby.run("snapshot", "import", "moved", file.toString()).succeeded();

    id = start(StartRequest.builder().snapshot("moved"));
    assertThat(run(LOOK)).isEqualTo(seen).contains("1500:1501 4750\n2\n", "moved\nother\n");
    List<String> here = unpacked(cubby);
    byte[] archive = Files.readAllBytes(file);
    importAs("again", TestImage.gzip(archive));
    assertThat(unpacked(cubby)).isSubsetOf(here);

    List<String> there = unpacked(other);
    try (SnapshotExport export = cubby.client().snapshots().export("moved")) {
      other.client().snapshots().importAs("returned", export.archive());
    }
    assertThat(unpacked(other)).isSubsetOf(there);
    SandboxClient returned = startIn(other.client(), StartRequest.builder().snapshot("returned"));
    assertThat(returned.exec(LOOK).stdout()).isEqualTo(seen);
    returned.stop();

    id =
        start(
            StartRequest.builder()
                .image(images().load(new ByteArrayInputStream(archive), null).getFirst().name()));
    assertThat(exec(shell(LOOK)).stdout()).isEqualTo(seen);

    byte[] altered =
        new String(archive, ISO_8859_1).replace("moved\n", "faked\n").getBytes(ISO_8859_1);
    byte[] plainImage = TestImage.busybox("").ociArchive("app:1");
    assertThat(refusal(() -> importAs("moved", archive)).code()).isEqualTo(ErrorCode.CONFLICT);
    assertThat(refusal(() -> importAs("bad", altered)).message()).contains("wrong digest");
    assertThat(refusal(() -> importAs("bad", plainImage)).next()).contains("cubby image load");
    assertThat(refusal(() -> cubby.client().snapshots().get("bad")).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    List.of("moved", "again").forEach(cubby.client().snapshots()::delete);
  }

  private void importAs(String name, byte[] archive) {
    cubby.client().snapshots().importAs(name, new ByteArrayInputStream(archive));
  }

  private static SandboxClient startIn(CubbyClient client, StartRequest.Builder request) {
    return client.sandbox(client.start(request.size(0.5).waitUpTo(PATIENCE).build()).id());
  }
}
