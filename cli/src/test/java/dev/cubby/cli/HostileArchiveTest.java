package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real server sends no such archives, so these go straight to the code that unpacks them. */
class HostileArchiveTest {
  @TempDir Path root;
  private Path outside;
  private Path target;

  @BeforeEach
  void makeSomethingToProtect() throws IOException {
    outside = Files.createDirectory(root.resolve("outside"));
    Files.writeString(outside.resolve("kept"), "mine");
    target = root.resolve("target");
  }

  @AfterEach
  void nothingOutsideChangedAndNothingIsLeft() throws IOException {
    assertThat(outside.toFile().list()).containsExactly("kept");
    assertThat(outside.resolve("kept")).hasContent("mine");
    assertThat(root.toFile().list()).isSubsetOf("outside", "target");
    try (Stream<Path> all = Files.walk(root)) {
      assertThat(all).noneMatch(path -> path.toString().contains(".cubby-"));
    }
  }

  @Test
  void namesThatLeaveTheFolderAreRefused() {
    assertRefused("leads out", file("fine"), file("../../outside/kept"));
    assertRefused("leads out", file("a/../../../outside/new"));
    assertRefused("leads out", file(outside + "/kept"));
  }

  @Test
  void linksOfTheArchiveAreNotWrittenThrough() {
    assertRefused("through a link", symlink("door", outside), file("door/kept"));
    assertRefused("twice", symlink("door", outside.resolve("kept")), file("door"));
  }

  @Test
  void hardLinksReachOnlyTheArchivesOwnFiles() {
    assertRefused("leads out", hardLink("copy", "../../outside/kept"));
    assertRefused("through a link", symlink("door", outside), hardLink("copy", "door/kept"));
    assertRefused("hard link", symlink("door", outside.resolve("kept")), hardLink("copy", "door"));
  }

  @Test
  void endlessDepthIsRefused() {
    assertRefused("deep", file("d/".repeat(300) + "f"));
  }

  @Test
  void linksFromAnEarlierDownloadAreNotWrittenThrough() throws IOException {
    download(tar(symlink("door", outside), symlink("note", outside.resolve("kept"))));

    assertThatThrownBy(() -> download(tar(file("first"), file("door/kept"))))
        .hasMessageContaining("cannot replace the link");
    assertThat(target.resolve("first")).doesNotExist();

    download(tar(file("note")));
    assertThat(Files.isSymbolicLink(target.resolve("note"))).isFalse();
    assertThat(target.resolve("note")).hasContent("theirs");
  }

  @Test
  void devicesAndSetuidBitsDoNotArrive() throws IOException {
    TarArchiveEntry program = file("program");
    program.setMode(06755);

    download(
        tar(
            program,
            new TarArchiveEntry("device", TarConstants.LF_CHR),
            hardLink("./again", "program")));

    assertThat(target.toFile().list()).containsExactlyInAnyOrder("program", "again");
    assertThat((int) Files.getAttribute(target.resolve("program"), "unix:mode") & 07100)
        .isEqualTo(0100);
  }

  @Test
  void transferThatBreaksBetweenEntriesChangesNothing() throws IOException {
    Files.writeString(Files.createDirectory(target).resolve("a"), "old");
    InputStream broken = InputStream.nullInputStream();
    broken.close();
    InputStream firstEntry = new ByteArrayInputStream(tar(file("a"), file("b")).readNBytes(1024));

    assertThatThrownBy(() -> download(new SequenceInputStream(firstEntry, broken)))
        .isInstanceOf(IOException.class);

    assertThat(target.toFile().list()).containsExactly("a");
    assertThat(target.resolve("a")).hasContent("old");
  }

  private void assertRefused(String why, TarArchiveEntry... entries) {
    assertThatThrownBy(() -> download(tar(entries)))
        .isInstanceOf(CubbyException.class)
        .hasMessageContaining(why);
    assertThat(target).doesNotExist();
  }

  private void download(InputStream tar) throws IOException {
    try (Staging staging = new Staging(target)) {
      Unpacker.unpack(tar, staging.path(), 0755);
      staging.commit();
    }
  }

  private static TarArchiveEntry file(String name) {
    TarArchiveEntry entry = new TarArchiveEntry(name, true);
    entry.setSize("theirs".length());
    return entry;
  }

  private static TarArchiveEntry symlink(String name, Path to) {
    TarArchiveEntry entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
    entry.setLinkName(to.toString());
    return entry;
  }

  private static TarArchiveEntry hardLink(String name, String to) {
    TarArchiveEntry entry = new TarArchiveEntry(name, TarConstants.LF_LINK);
    entry.setLinkName(to);
    return entry;
  }

  private static InputStream tar(TarArchiveEntry... entries) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(bytes)) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      for (TarArchiveEntry entry : entries) {
        tar.putArchiveEntry(entry);
        if (entry.getSize() > 0) {
          tar.write("theirs".getBytes(UTF_8));
        }
        tar.closeArchiveEntry();
      }
    }
    return new ByteArrayInputStream(bytes.toByteArray());
  }
}
