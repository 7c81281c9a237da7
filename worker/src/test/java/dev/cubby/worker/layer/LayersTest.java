package dev.cubby.worker.layer;

import static dev.cubby.worker.layer.Tar.gzip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.cubby.core.tar.Allowance;
import dev.cubby.core.tar.LayerException;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Folders;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("root")
class LayersTest {
  private static final int FIRST_ID = 1_000_000;
  private static final long ROOMY = 1 << 30;

  /** Makes what is hardest to keep, with a sandbox's ids. */
  private static final String AWKWARD_TREE =
      """
      mkdir made; cd made; long=$(printf 'n%.0s' {1..120})
      mkdir -p $long/$long; echo text > $long/$long/$'\\xff'; ln $long/$long/* twin
      ln -s $long/$long link; mkfifo pipe; chown -h 1000:65533 link twin; chmod 4755 twin
      touch program; setcap cap_net_raw+ep program; touch -d 1960-01-01 program
      python3 -c 'import os; os.setxattr("twin", "user.a=b", b"\\xff\\0\\n")'
      truncate -s 40M sparse
      for at in {1..30}; do echo $at | dd of=sparse bs=1M seek=$at conv=notrunc status=none; done
      """;

  @TempDir Path folder;

  @AfterEach
  void deleteWhatJavaCannotName() throws IOException {
    for (String name : Folders.names(folder)) {
      Folders.delete(folder.resolve(name));
    }
  }

  @Test
  void whiteoutsHideOnlyWhatEarlierLayersMade() throws Exception {
    apply(
        new Tar()
            .file("gone/deep/file", 0644, "")
            .file("opaque/old", 0644, "")
            .file("opaque/shared/old", 0644, "")
            .file("again", 0644, ""));
    apply(
        new Tar()
            .file(".wh.gone", 0, "")
            .file("missing/.wh.file", 0, "")
            .file("opaque/shared/early", 0644, "")
            .file("opaque/.wh..wh..opq", 0, "")
            .file("opaque/late", 0644, "")
            .file("again", 0644, "")
            .file(".wh.again", 0, "")
            .file(".wh..wh.plnk/1", 0644, ""));

    assertThat(run("cd root; find * | sort").lines())
        .containsExactly("again", "opaque", "opaque/late", "opaque/shared", "opaque/shared/early");
  }

  @Test
  void oneTypeReplacesAnotherAndAFolderKeepsItsContentAndTime() throws Exception {
    apply(
        new Tar()
            .file("folder/file", 0644, "")
            .file("file", 0644, "old")
            .hardLink("twin", "file")
            .xattr("user.old", "1")
            .folder("kept", 0755)
            .folder("kept/inner", 0755));
    apply(
        new Tar()
            .symbolicLink("folder", "kept")
            .folder("file", 0755)
            .folder("kept", 0700)
            .hardLink("kept/inner/third", "twin"));

    assertThat(run("cd root; stat -c '%n %A' *; cat folder/inner/third").lines())
        .containsExactly(
            "file drwxr-xr-x", "folder lrwxrwxrwx", "kept drwx------", "twin -rw-r--r--", "old");
    assertThat(Files.getLastModifiedTime(root().resolve("kept/inner"))).isEqualTo(Tar.TIME);
    assertThat(xattrKeys("root/kept")).isEqualTo("[]");
  }

  @Test
  void aWhiteoutReachesNothingOutsideItsRoot() throws Exception {
    Path outside = Files.createDirectory(folder.resolve("outside"));
    Path victim = Files.writeString(outside.resolve("victim"), "intact");
    Tar links = new Tar().symbolicLink("absolute", outside).symbolicLink("relative", "../outside");
    apply(links.symbolicLink("holder/link", outside));

    apply(
        new Tar()
            .file("absolute/.wh.victim", 0, "")
            .file("relative/.wh..wh..opq", 0, "")
            .file(".wh.holder", 0, ""));
    for (String name : List.of(".wh...", ".wh..", ".wh.", "../outside/.wh.victim")) {
      assertRefused(ErrorCode.INVALID, new Tar().file(name, 0, "").bytes(), ROOMY);
    }

    assertThat(victim).hasContent("intact");
  }

  @Test
  void anArchiveSetsOnlyWhatASandboxCould() throws Exception {
    apply(
        new Tar()
            .xattr("trusted.overlay.opaque", "y")
            .xattr("user.overlay.redirect", "/etc")
            .xattr("security.selinux", "unconfined")
            .xattr("user.fine", "1")
            .folder("folder", 0755)
            .owner(70_000, 1)
            .file("stranger", 06755, ""));

    assertThat(xattrKeys("root/folder")).isEqualTo("['user.fine']");
    assertThat(run("stat -c '%u %g %a' root/stranger")).isEqualTo("1065534 1000001 2755");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--format=gnu",
        "--xattrs --sparse-version=0.0",
        "--xattrs --sparse-version=0.1",
        "--xattrs --sparse-version=1.0"
      })
  void readsWhatGnuTarWritesAndWritesWhatItReads(String options) throws Exception {
    run(AWKWARD_TREE + "tar --sparse %s -cf ../made.tar .".formatted(options));

    apply(Files.readAllBytes(folder.resolve("made.tar")), ROOMY);
    byte[] packed = pack(root(), FIRST_ID);
    Files.write(folder.resolve("packed.tar"), packed);
    run("mkdir back; tar -C back --xattrs --xattrs-include='*' -xpf packed.tar 2>/dev/null");

    assertThat(packed.length).isLessThan(3 << 20);
    assertThat(run("tar -C back -df made.tar; cmp back/sparse made/sparse")).isEmpty();
    assertThat(run("stat -c '%u %g %h' root/twin")).isEqualTo("1001000 1065533 2");
    assertThat(Long.parseLong(run("stat -c %b root/sparse"))).isLessThan(8000);
    if (options.contains("xattrs")) {
      assertThat(run("getcap -n root/program back/program").lines())
          .containsExactly(
              "root/program cap_net_raw=ep [rootid=1000000]", "back/program cap_net_raw=ep");
      assertThat(pack(folder.resolve("back"), 0)).isEqualTo(pack(folder.resolve("made"), 0));
    }
  }

  @Test
  void walksAFolderTooLargeToSortAtOnceInOrder() throws Exception {

    Tar tar = new Tar();
    for (int file = 0; file < 300; file++) {
      tar.file("f" + new Random(file).nextLong(), 0644, "");
    }
    apply(tar);
    List<String> visited = new ArrayList<>();

    try (MergedFolder tree = MergedFolder.root(null, List.of(root()))) {
      new Walk((path, _, _) -> visited.add(path)).through("", MergedFolder.EMPTY, tree, 0);
    }

    assertThat(visited).isEqualTo(Folders.names(root()).stream().sorted().toList());
  }

  @Test
  void readsCompressedLayersOfSeveralPartsOrOfNothing() throws IOException {
    byte[] tar = new Tar().file("a", 0644, "text").bytes();
    InputStream parts =
        new SequenceInputStream(
            new ByteArrayInputStream(gzip(Arrays.copyOf(tar, 100))),
            new ByteArrayInputStream(gzip(Arrays.copyOfRange(tar, 100, tar.length))));

    new Layers(FIRST_ID).apply(parts, root(), new Allowance(ROOMY, () -> {}));
    apply(gzip(new byte[0]), ROOMY);

    assertThat(root().resolve("a")).hasContent("text");
  }

  @Test
  void makesAndRemovesTheDeepestPath() throws IOException {
    apply(new Tar().file("d/".repeat(2040) + "file", 0644, ""));
    assertThat(pack(root(), FIRST_ID).length).isGreaterThan(2040 * 512);

    apply(new Tar().file(".wh.d", 0, ""));

    assertThat(root()).isEmptyDirectory();
  }

  @Test
  void refusesALayerCutShortAnywhere() throws IOException {
    byte[] tar = new Tar().file("n".repeat(200), 0644, "text").file("b", 0644, "").bytes();

    for (int length = 0; length < tar.length - 512; length += 128) {
      assertRefused(ErrorCode.INVALID, Arrays.copyOf(tar, length), ROOMY);
    }
    for (byte[] compressed : List.of(gzip(tar), Zstd.compress(tar))) {
      for (int length = 0; length < compressed.length; length++) {
        assertRefused(ErrorCode.INVALID, Arrays.copyOf(compressed, length), ROOMY);
      }
    }
  }

  @Test
  void refusesWhatUnpacksToTooMuch() throws IOException {
    byte[] large = gzip(new Tar().file("a", 0644, "a".repeat(1 << 20)).bytes());
    byte[] manyFolders = new Tar().file("d/".repeat(300) + "a", 0644, "").bytes();

    assertRefused(ErrorCode.TOO_LARGE, large, 1 << 20);
    assertThat(root()).isEmptyDirectory();
    assertRefused(ErrorCode.TOO_LARGE, manyFolders, 1 << 20);
  }

  @Test
  void chargesForEmptyFiles() throws IOException {
    Tar empties = new Tar();
    for (int file = 0; file < 300; file++) {
      empties.file("f" + file, 0644, "");
    }
    assertRefused(ErrorCode.TOO_LARGE, empties.bytes(), 1 << 20);
  }

  @Test
  void chargesForHardLinks() throws IOException {
    Tar links = new Tar().file("file", 0644, "");
    for (int link = 0; link < 300; link++) {
      links.hardLink("l" + link, "file");
    }
    assertRefused(ErrorCode.TOO_LARGE, links.bytes(), 1 << 20);
  }

  @Test
  void chargesOnceForALinkedFileOfItsOwnOrOfALayerBelow() throws IOException {
    String large = "x".repeat(600 << 10);
    apply(new Tar().file("below/a", 0644, large).hardLink("b", "below/a").bytes(), 1 << 20);
    apply(new Tar().hardLink("c", "below/a").hardLink("d", "c").bytes(), 1 << 20);

    Tar disguised =
        new Tar().file("own/a", 0644, "").symbolicLink("own", "below").hardLink("e", "own/a");
    assertRefused(ErrorCode.TOO_LARGE, disguised.bytes(), 512 << 10);
  }

  @Test
  void writesSmallSparseFilesWithoutTheirHoles() throws Exception {
    run("mkdir made; cd made; echo a > one; truncate -s 1M one; truncate -s 60K two");

    byte[] layer = pack(folder.resolve("made"), 0);
    apply(layer, ROOMY);

    assertThat(layer.length).isLessThan(80 << 10);
    assertThat(run("diff -r made root")).isEmpty();
  }

  @Test
  void refusesALayerWhileOthersHoldTheHeap() throws IOException {
    byte[] layer = new Tar().file("a", 0644, "").bytes();
    try (HeapShare others = new HeapShare()) {
      others.take(127 << 20);
      assertThatThrownBy(() -> apply(layer, ROOMY))
          .isInstanceOfSatisfying(
              CubbyException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAVAILABLE));
    }
    apply(layer, ROOMY);
  }

  @Test
  void damageToHeadersIsAlwaysTheLayersFault() throws Exception {
    run(AWKWARD_TREE + "truncate -s 0 sparse; truncate -s 40M sparse");
    byte[] layer = pack(folder.resolve("made"), 0);
    Random random = new Random(1);

    for (int attempt = 0; attempt < 400; attempt++) {
      byte[] damaged = Arrays.copyOf(layer, layer.length - 1024);
      for (int changed = 0; changed < 2; ) {
        int at = random.nextInt(damaged.length);
        if (damaged[at] != 0 && damaged[at] != 'n') {
          damaged[at] = (byte) "0919 \n=-./\0\377".charAt(random.nextInt(12));
          changed++;
        }
      }
      assertRefused(ErrorCode.INVALID, damaged, ROOMY);
    }
  }

  private Path root() {
    return folder.resolve("root");
  }

  private void apply(Tar tar) throws IOException {
    apply(tar.bytes(), ROOMY);
  }

  private void apply(byte[] layer, long maxBytes) throws IOException {
    new Layers(FIRST_ID)
        .apply(new ByteArrayInputStream(layer), root(), new Allowance(maxBytes, () -> {}));
  }

  private void assertRefused(ErrorCode code, byte[] layer, long maxBytes) {
    assertThatThrownBy(() -> apply(layer, maxBytes))
        .isInstanceOfSatisfying(LayerException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  private static byte[] pack(Path root, int firstHostId) throws IOException {
    ByteArrayOutputStream layer = new ByteArrayOutputStream();
    assertThat(new Layers(firstHostId).pack(root, layer)).isEmpty();
    return layer.toByteArray();
  }

  private String xattrKeys(String path) throws Exception {
    return run("python3 -c 'import os; print(os.listxattr(\"%s\"))'".formatted(path));
  }

  private String run(String script) throws Exception {
    ProcessBuilder bash = new ProcessBuilder("bash", "-ec", script).directory(folder.toFile());
    bash.environment().put("LC_ALL", "C");
    Process process = bash.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), ISO_8859_1).strip();
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
