package dev.cubby.worker.image;

import static dev.cubby.worker.layer.Tar.gzip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.Image;
import dev.cubby.core.runtime.StoredImage;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.layer.Tar;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.function.IOFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("root")
class ImageStoreTest {
  private static final int FIRST_ID = 1_000_000;

  @TempDir Path data;
  @TempDir Path layers;
  private Path outside;

  @BeforeEach
  void makeFolderOutsideTheImages() throws IOException {
    outside = Files.createDirectory(data.resolve("outside"));
  }

  @Test
  void shiftsOwnersAndKeepsModesLinksAndTimes() throws IOException {
    Path root =
        unpack(
            new Tar()
                .folder("./tmp", 01777)
                .file("usr/bin/sudo", 04755, "program")
                .hardLink("usr/bin/sudoedit", "./usr/bin/sudo")
                .owner(1000, 65_533)
                .file("tmp/note", 0, "")
                .symbolicLink("bin", "usr/bin")
                .special("pipe", TarConstants.LF_FIFO)
                .special("null", TarConstants.LF_CHR)
                .special("disk", TarConstants.LF_BLK));

    assertThat(describe(root)).isEqualTo("40755 0:0");
    assertThat(describe(root.resolve("usr"))).isEqualTo("40755 0:0");
    assertThat(describe(root.resolve("tmp"))).isEqualTo("41777 0:0");
    assertThat(describe(root.resolve("usr/bin/sudo"))).isEqualTo("104755 0:0");
    assertThat(describe(root.resolve("tmp/note"))).isEqualTo("100000 1000:65533");
    assertThat(describe(root.resolve("bin"))).isEqualTo("120777 1000:65533");
    assertThat(describe(root.resolve("pipe"))).isEqualTo("10640 1000:65533");
    assertThat(root.toFile().list()).doesNotContain("null", "disk");
    assertThat(root.resolve("bin/sudoedit")).hasContent("program");
    assertThat(Files.getAttribute(root.resolve("usr/bin/sudo"), "unix:nlink")).isEqualTo(2);
    for (String path : List.of("tmp", "tmp/note", "bin")) {
      assertThat(Files.getLastModifiedTime(root.resolve(path), NOFOLLOW_LINKS)).isEqualTo(Tar.TIME);
    }
  }

  @Test
  void readsGzipAndZstdAndLongNamesOutsideAscii() throws IOException {
    String name = "日本/" + "é".repeat(100);
    String text = "large ".repeat(200_000);
    byte[] tar = new Tar().file(name, 0644, text).symbolicLink("link", name).bytes();

    for (byte[] layer : List.of(gzip(tar), Zstd.compress(tar))) {
      assertThat(Files.readString(store().rootfs(add("a", layer).digest()).resolve("link")))
          .isEqualTo(text);
    }
  }

  @Test
  void followsLinksAsIfTheImageWereTheRoot() throws IOException {
    Path root =
        unpack(
            new Tar()
                .folder(outside.toString(), 0755)
                .symbolicLink("absolute", outside)
                .symbolicLink("relative", "../".repeat(20) + outside)
                .file("absolute/a", 0644, "a")
                .file("relative/b", 0644, "b"));

    assertThat(outside).isEmptyDirectory();
    assertThat(Path.of(root + outside.toString()).toFile().list()).containsOnly("a", "b");
  }

  @Test
  void replacesALinkInsteadOfWritingThroughIt() throws IOException {
    Path victim = Files.writeString(outside.resolve("victim"), "intact");
    String before = describe(victim) + describe(outside);

    Path root =
        unpack(
            new Tar()
                .symbolicLink("file", victim)
                .hardLink("twin", "file")
                .file("file", 04777, "new")
                .symbolicLink("folder", outside)
                .folder("folder", 0777)
                .folder("was-folder", 0777)
                .symbolicLink("was-folder", outside));

    assertThat(root.resolve("file")).hasContent("new");
    assertThat(root.resolve("folder")).isEmptyDirectory();
    assertThat(victim).hasContent("intact");
    assertThat(describe(victim) + describe(outside)).isEqualTo(before);
  }

  @Test
  void refusesABadLayerAndLeavesNothing() throws IOException {
    Path victim = Files.writeString(outside.resolve("victim"), "intact");
    byte[] good = new Tar().file("a", 0644, "text".repeat(1000)).bytes();
    byte[] zipped = gzip(good);

    for (byte[] layer :
        List.of(
            new Tar().file("../escape", 0644, "").bytes(),
            new Tar().hardLink("stolen", victim).bytes(),
            new Tar().symbolicLink("out", outside).hardLink("stolen", "out/victim").bytes(),
            new Tar().symbolicLink("loop", "loop").file("loop/a", 0644, "").bytes(),
            new Tar().symbolicLink(".", outside).bytes(),
            Arrays.copyOf(good, 1000),
            Arrays.copyOf(zipped, zipped.length - 4),
            "no tar at all".repeat(100).getBytes(UTF_8),
            new byte[0])) {
      assertThatThrownBy(() -> add("bad", layer))
          .isInstanceOfSatisfying(
              CubbyException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID))
          .hasMessageContaining("could not be unpacked");
    }
    assertThat(store().list()).isEmpty();
    assertNothingIsKept();
    assertThat(Files.getAttribute(victim, "unix:nlink")).isEqualTo(1);
  }

  @Test
  void anotherStoreSeesAnImageAtOnceAndAReplacedOneStaysUsable() throws IOException {
    ImageStore running = store();
    assertThat(running.list()).isEmpty();
    Path layer = Files.write(layers.resolve("a"), new Tar().file("a", 0644, "").bytes());

    Image first = store().add("corp/app:1", layer, Map.of("V", "1"), "app", "/srv");
    assertThat(running.list())
        .containsExactly(new Image("corp/app:1", first.digest(), Map.of("V", "1"), "app", "/srv"));

    Image second = store().add("corp/app:1", layer, Map.of("V", "2"), "app", "/srv");
    assertThat(running.list()).containsExactly(second);
    assertThat(second.digest()).isNotEqualTo(first.digest());
    assertThat(running.rootfs(first.digest()).resolve("a")).exists();
  }

  @Test
  void theSameContentAddedInParallelIsOneImage() throws Exception {
    byte[] layer = new Tar().file("a", 0644, "").bytes();
    ImageStore store = store();
    Path file = Files.write(layers.resolve("a"), layer);
    List<Callable<Image>> additions =
        IntStream.range(0, 4)
            .<Callable<Image>>mapToObj(i -> () -> store.add("n" + i, file, Map.of(), "", ""))
            .toList();

    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (Future<Image> added : threads.invokeAll(additions)) {
        assertThat(added.get().digest()).isEqualTo(store().list().getFirst().digest());
      }
    }
    assertThat(store().list()).extracting(Image::name).containsExactly("n0", "n1", "n2", "n3");
  }

  @Test
  void namesWhatItCannotFindOrUse() {
    assertThatThrownBy(() -> store().rootfs(new ImageDigest("sha256:" + "0".repeat(64))))
        .isInstanceOfSatisfying(
            CubbyException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NOT_FOUND));
    assertThatThrownBy(() -> add("../up", new byte[0]))
        .hasMessageContaining("cannot name an image");
    assertThatThrownBy(() -> store().add("a", layers.resolve("missing"), Map.of(), "", ""))
        .hasMessageContaining("does not exist");
  }

  @Test
  void stacksLayersAndHasOneDigestHoweverTheyAreCompressed() throws IOException {
    byte[] lower = new Tar().file("gone", 0644, "").file("kept", 0644, "old").bytes();
    byte[] upper = new Tar().file(".wh.gone", 0, "").file("kept", 0644, "new").bytes();

    StoredImage image = stack(store(), List.of(lower, upper), Tar::gzip);

    assertThat(store().rootfs(image.digest()).toFile().list()).containsOnly("kept");
    assertThat(store().rootfs(image.digest()).resolve("kept")).hasContent("new");
    assertThat(store().user(image.digest())).isEqualTo("app");
    assertThat(stack(store(), List.of(lower, upper), Zstd::compress).digest())
        .isEqualTo(image.digest());
    assertThat(store().stored()).hasSize(1);
  }

  @Test
  void knowingAnImagesDigestsIsNotEnoughToAddIt() throws IOException {
    List<byte[]> secret = List.of(new Tar().file("secret", 0644, "").bytes());
    byte[] other = new Tar().file("other", 0644, "").bytes();
    StoredImage image = stack(store(), secret, tar -> tar);

    assertThatThrownBy(() -> stack(store(), secret, _ -> other))
        .hasMessageContaining("Layer 1 of 1 unpacks to the digest " + Digests.of(other));
    assertThat(store().stored()).containsExactly(image);
  }

  @Test
  void decompressesALayerOnlyOnce() throws IOException {
    List<byte[]> zipped = List.of(gzip(new Tar().file("a", 0644, "").bytes()));

    assertThatThrownBy(() -> stack(store(), zipped, Zstd::compress))
        .hasMessageContaining("no tar archive");
    assertNothingIsKept();
  }

  @Test
  void refusesTooLargeAnImageOrANearlyFullHost() throws IOException {
    byte[] layer = new Tar().file("a", 0644, "x".repeat(600_000)).bytes();
    Map.of(
            ErrorCode.TOO_LARGE, Map.of("image.max-size", "1 MiB"),
            ErrorCode.NO_CAPACITY, Map.of("disk.reserve", "1000000 GiB"))
        .forEach((code, limit) -> {
          ImageStore store = new ImageStore(installation(), new Settings(limit));
          assertThatThrownBy(() -> stack(store, List.of(layer, layer), Tar::gzip))
              .isInstanceOfSatisfying(
                  CubbyException.class, e -> assertThat(e.code()).isEqualTo(code));
        });
    assertNothingIsKept();
  }

  @Test
  void aDerivedImageLeavesItsBaseAsItWasAndOutlivesIt() throws IOException {
    ImageStore store = store();
    Tar lower = new Tar().folder("d", 0700).file("d/same", 04755, "same").file("a", 0644, "old");
    StoredImage base = stack(store, List.of(lower.file("b", 0644, "").bytes()), tar -> tar);
    byte[] before = pack(store, base.digest());
    Tar upper = new Tar().file("a", 0600, "new").file(".wh.b", 0, "").hardLink("twin", "d/same");

    ImageDigest derived =
        store.derive(base.digest(), Map.of(), new ByteArrayInputStream(gzip(upper.bytes())));

    assertThat(pack(store, base.digest())).isEqualTo(before);
    store.delete(base.digest(), base.addedAt());
    assertThat(store.stored()).extracting(StoredImage::digest).containsExactly(derived);
    Path root = store.rootfs(derived);
    assertThat(root.toFile().list()).containsOnly("a", "d", "twin");
    assertThat(root.resolve("a")).hasContent("new");
    assertThat(describe(root.resolve("d"))).isEqualTo("40700 0:0");
    assertThat(describe(root.resolve("d/same"))).isEqualTo("104755 0:0");
    assertThat(store.user(derived)).isEqualTo("app");
  }

  @Test
  void deletesNoImageThatHasANameOrWasAddedAgain() throws IOException {
    List<byte[]> layer = List.of(new Tar().file("a", 0644, "").bytes());
    add("named", layer.getFirst());
    stack(store(), layer, tar -> tar);
    List<StoredImage> seen = store().stored();
    stack(store(), layer, tar -> tar);

    seen.forEach(image -> store().delete(image.digest(), image.addedAt()));

    assertThat(store().stored()).hasSize(2);
  }

  @Test
  void clearsAwayWhatACrashLeft() throws IOException {
    Files.createDirectories(data.resolve("worker/images/drafts/unfinished/rootfs"));
    store().recover();
    assertThat(data.resolve("worker/images")).isEmptyDirectory();
  }

  private void assertNothingIsKept() {
    assertThat(data.resolve("worker/images").toFile().list()).containsOnly("drafts");
    assertThat(data.resolve("worker/images/drafts")).isEmptyDirectory();
  }

  private static StoredImage stack(
      ImageStore store, List<byte[]> tars, IOFunction<byte[], byte[]> encoding) throws IOException {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    List<Blueprint.Layer> stack = new ArrayList<>();
    for (byte[] tar : tars) {
      byte[] sent = encoding.apply(tar);
      stream.write(sent);
      stack.add(new Blueprint.Layer(sent.length, Digests.of(tar)));
    }
    return store.add(
        new Blueprint(stack, Map.of(), "app", "", List.of()),
        new ByteArrayInputStream(stream.toByteArray()));
  }

  private static byte[] pack(ImageStore store, ImageDigest image) throws IOException {
    ByteArrayOutputStream tar = new ByteArrayOutputStream();
    store.pack(image, tar);
    return tar.toByteArray();
  }

  private Installation installation() {
    return new Installation(data, data.resolve("run"), "test", FIRST_ID);
  }

  private ImageStore store() {
    return new ImageStore(installation());
  }

  private Image add(String name, byte[] layer) throws IOException {
    Path file = Files.write(Files.createTempFile(layers, "", ""), layer);
    return store().add(name, file, Map.of(), "", "");
  }

  private Path unpack(Tar tar) throws IOException {
    return store().rootfs(add("test", tar.bytes()).digest());
  }

  /** Type and mode in octal, then the owner as a sandbox sees it. */
  private static String describe(Path path) throws IOException {
    Map<String, Object> stat = Files.readAttributes(path, "unix:mode,uid,gid", NOFOLLOW_LINKS);
    return "%o %d:%d"
        .formatted(
            (int) stat.get("mode"),
            (int) stat.get("uid") - FIRST_ID,
            (int) stat.get("gid") - FIRST_ID);
  }
}
