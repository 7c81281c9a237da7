package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.ImageInfo;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.StartRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageLoadTest extends ImageFixture {
  @Test
  void loadsEveryImageOfAnOldGzippedDockerArchive(@TempDir Path folder) throws IOException {
    Map<String, TestImage> saved =
        new TreeMap<>(
            Map.of("one:1", TestImage.busybox("1"), "team/two:2", TestImage.busybox("2")));
    Path file =
        Files.write(
            folder.resolve("my images.tgz"), TestImage.gzip(TestImage.oldDockerArchive(saved)));

    assertThat(cubby.run("image", "load", file.toString()).succeeded().stdout())
        .isEqualTo("one:1\nteam/two:2\n");
    assertThat(markOf("one:1")).isEqualTo("1");
    assertThat(markOf("docker.io/team/two:2")).isEqualTo("2");
  }

  @Test
  void aNewDockerArchiveAndAnOciArchiveOfOneImageAreKeptOnce() throws IOException {
    TestImage image = TestImage.busybox("same");
    String digest = load(image.dockerArchive("a:1", "b:1"), null).getFirst().digest();
    byte[] onlyTagged = image.ociArchive("latest");

    assertThat(refusal(() -> load(onlyTagged, null)).next()).contains("--name");
    assertThat(load(onlyTagged, "c").getFirst().digest()).isEqualTo(digest);
    assertThat(load(Zstd.compress(image.ociArchive("corp.example/d:1")), null))
        .extracting(ImageInfo::digest)
        .containsExactly(digest);
    assertThat(names()).containsOnly("a:1", "b:1", "c:latest", "corp.example/d:1");
    assertThat(markOf("c")).isEqualTo("same");
  }

  @Test
  void aNameWithADigestIsNotTakenOnTrust() throws IOException {
    TestImage image = TestImage.busybox("other");
    String pinned = "python@sha256:" + "1".repeat(64);
    byte[] archive = image.dockerArchive(pinned, "app:1");

    assertThat(refusal(() -> load(archive, pinned)).code()).isEqualTo(ErrorCode.INVALID);
    load(archive, null);

    assertThat(names()).containsOnly("app:1");
  }

  @Test
  void aSandboxKeepsItsImageWhenTheNameMovesOrGoes() throws IOException {
    load(TestImage.busybox("old").ociArchive("app:1"), null);
    assertThat(markOf("app:1")).isEqualTo("old");
    load(TestImage.busybox("new").ociArchive("app:1"), null);

    assertThat(cubby.run("image", "rm", "app:1", "--dry-run").succeeded().stdout())
        .contains("and its files");
    assertThat(names()).containsExactly("app:1");
    cubby.run("image", "rm", "app:1").succeeded();
    sandbox().park();

    assertThat(run("cat /etc/mark")).isEqualTo("old");
    assertThat(refusal(() -> start(StartRequest.builder().image("app:1"))).code())
        .isEqualTo(ErrorCode.NOT_FOUND);
    assertThat(refusal(() -> images().delete("slim")).code()).isEqualTo(ErrorCode.CONFLICT);
  }

  @Test
  @Tag("root")
  void aBadArchiveIsNamedAndLeavesNothing() throws IOException {
    TestImage image = TestImage.busybox("a mark to alter");
    byte[] good = image.dockerArchive("bad:1");
    byte[] escape = new TestImage.Tar().file("../../escape", "").bytes();
    byte[] cut = Arrays.copyOf(image.layers().getFirst(), 100_000);
    List<String> before = unpacked(cubby);

    assertRefused(Arrays.copyOf(good, good.length / 2), "cut short");
    assertRefused(Arrays.copyOf(TestImage.gzip(good), 100_000), "cut short");
    assertRefused(altered(good), "wrong digest");
    assertRefused(altered(TestImage.oldDockerArchive(Map.of("bad:1", image))), "Layer 2 of 2");
    assertRefused(image.plus(cut).ociArchive("bad:1"), "cut short");
    assertRefused(image.plus(escape).ociArchive("bad:1"), "../../escape");
    assertRefused(escape, "leaves its root");
    assertRefused(image.forAnotherMachine().dockerArchive("bad:1"), "linux/s390x");
    assertRefused(image.layers().getLast(), "holds no image");
    assertRefused(new byte[0], "holds no image");
    assertRefused("not an archive\n".repeat(100).getBytes(ISO_8859_1), "no tar archive");

    assertThat(names()).isEmpty();
    assertThat(unpacked(cubby)).isSubsetOf(before);
    assertThat(cubby.installation().serverData()).isDirectoryNotContaining("glob:**/spool*");
  }

  private void assertRefused(byte[] archive, String reason) {
    Problem problem = refusal(() -> load(archive, null));
    assertThat(problem.message()).contains(reason);
    assertThat(problem.code()).isEqualTo(ErrorCode.INVALID);
  }

  private static byte[] altered(byte[] archive) {
    return new String(archive, ISO_8859_1).replace("to alter", "altered!").getBytes(ISO_8859_1);
  }

  private List<ImageInfo> load(byte[] archive, String name) {
    return images().load(new ByteArrayInputStream(archive), name);
  }
}
