package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.FORBIDDEN;
import static dev.cubby.sdk.ErrorCode.INVALID;
import static dev.cubby.sdk.ErrorCode.NOT_FOUND;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cubby.sdk.FileEntry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.util.Collections;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.io.input.BrokenInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FilesTest extends SandboxTestBase {
  private GuestFiles files;

  @BeforeEach
  void actAsTheUser() {
    files = guest.files("user");
  }

  @Test
  void anyBytesComeBackUnchangedAlsoNone() throws IOException {
    for (int size : new int[] {200_000, 65_536, 1, 0}) {
      byte[] content = randomBytes(size);
      assertThat(files.write("/workspace/日 a", null, new ByteArrayInputStream(content)))
          .isEqualTo(size);
      assertThat(read("/workspace/日 a", 0, Long.MAX_VALUE)).isEqualTo(content);
    }
  }

  @Test
  void aFileLargerThanTheSandboxsMemoryStreamsBothWays() throws IOException {
    byte[] block = randomBytes(1_000_000);
    var blocks = Stream.generate(() -> new ByteArrayInputStream(block)).limit(300).toList();
    var sent =
        new CheckedInputStream(
            new SequenceInputStream(Collections.enumeration(blocks)), new CRC32C());
    assertThat(files.write("/workspace/big", null, sent)).isEqualTo(300_000_000);

    var received = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32C());
    files.read("/workspace/big", 0, Long.MAX_VALUE, received);
    assertThat(received.getChecksum().getValue()).isEqualTo(sent.getChecksum().getValue());
  }

  @Test
  void aReadTakesOnlyItsRange() throws IOException {
    write("/workspace/a", "0123456789");
    assertThat(read("/workspace/a", 3, 4)).asString(UTF_8).isEqualTo("3456");
    assertThat(read("/workspace/a", 8, 99)).asString(UTF_8).isEqualTo("89");
    assertThat(read("/workspace/a", Long.MAX_VALUE, 1)).isEmpty();
  }

  @Test
  void whatIsMadeBelongsToTheUser() throws IOException {
    write("/workspace/new/dir/a.txt", "one\r\n");
    files.write("/workspace/new/run", 0750, InputStream.nullInputStream());
    assertThat(sandbox.output("cd new; echo two >> dir/a.txt; stat -c '%U %a' . dir dir/* run"))
        .isEqualTo("user 755\nuser 755\nuser 644\nuser 750\n");
    assertThat(read("/workspace/new/dir/a.txt", 0, 99)).asString(UTF_8).isEqualTo("one\r\ntwo\n");
  }

  @Test
  void aReplacedFileKeepsItsModeAndOwner() throws IOException {
    sandbox.output(
        Script.of("install -m 755 -o user /dev/null a; install -m 664 -g staff /dev/null b")
            .as("root"));
    guest.files("root").write("/workspace/a", null, text("echo runs"));
    write("/workspace/b", "shared");
    assertThat(sandbox.output("./a; stat -c '%U:%G %a' *"))
        .isEqualTo("runs\nuser:root 755\nroot:staff 664\n");
    assertRefused(FORBIDDEN, "owner", () -> files.write("/workspace/b", 04755, text("")));
  }

  @Test
  void linksAreWrittenThroughEvenIfTheyDangle() throws IOException {
    sandbox.output("mkdir d; ln -s ../second d/first; ln -s /tmp/target second; ln -s loop loop");
    write("/workspace/d/first", "through");
    assertThat(sandbox.output("cat /tmp/target; readlink second"))
        .isEqualTo("through/tmp/target\n");
    assertRefused(INVALID, "/workspace/loop", () -> write("/workspace/loop", ""));
  }

  @Test
  void anInterruptedWriteLeavesTheOldFileAndNothingElse() throws IOException {
    write("/workspace/a", "old");
    IOException dropped = new IOException("dropped");
    InputStream half =
        new SequenceInputStream(
            new ByteArrayInputStream(new byte[500_000]), new BrokenInputStream(() -> dropped));
    assertThatThrownBy(() -> files.write("/workspace/a", null, half)).isSameAs(dropped);
    assertThat(sandbox.output("ls -A; cat a")).isEqualTo("a\nold");
  }

  @Test
  void aFullDiskIsNamedAndLeavesTheOldFile() throws IOException {
    write("/small/a", "old");
    InputStream tooMuch = new ByteArrayInputStream(new byte[8 << 20]);
    assertRefused(TOO_LARGE, "/small/a", () -> files.write("/small/a", null, tooMuch));
    assertThat(sandbox.output("cd /small; ls -A; cat a")).isEqualTo("a\nold");
  }

  @Test
  void refusalsNameThePath() {
    sandbox.output("mkfifo fifo; touch file; install -m 444 /dev/null fixed");
    sandbox.output(Script.of("chmod 700 /root").as("root"));
    assertRefused(NOT_FOUND, "/no/such", () -> files.stat("/no/such"));
    assertRefused(FORBIDDEN, "/root", () -> files.list("/root", 9));
    assertRefused(FORBIDDEN, "/etc/new", () -> write("/etc/new", ""));
    assertRefused(FORBIDDEN, "/workspace/fixed", () -> write("/workspace/fixed", ""));
    assertRefused(INVALID, "/workspace/file", () -> files.list("/workspace/file", 9));
    assertRefused(INVALID, "/workspace/file/x", () -> write("/workspace/file/x", ""));
    assertRefused(INVALID, "/workspace/new/", () -> write("/workspace/new/", ""));
    assertRefused(INVALID, "absolute", () -> files.stat("file"));
    assertRefused(INVALID, "nobody9", () -> guest.files("nobody9").stat("/"));
    for (String path : new String[] {"/workspace", "/workspace/fifo", "/dev/zero"}) {
      assertRefused(INVALID, path, () -> read(path, 0, 1));
      assertRefused(INVALID, path, () -> write(path, ""));
    }
  }

  @Test
  void statFollowsLinksAndListDoesNot() {
    sandbox.output("printf abc > f; touch -d @1000.5 f; ln -s f link; mkdir d; mkfifo fifo");
    assertThat(files.stat("/workspace/link"))
        .isEqualTo(
            new FileEntry("link", FileEntry.Type.FILE, 3, "0644", Instant.ofEpochMilli(1_000_500)));
    assertThat(files.stat("/workspace/d/").name()).isEqualTo("d");
    assertThat(files.list("/workspace", 4))
        .extracting(FileEntry::name, FileEntry::type)
        .containsExactlyInAnyOrder(
            tuple("f", FileEntry.Type.FILE),
            tuple("link", FileEntry.Type.SYMLINK),
            tuple("d", FileEntry.Type.DIRECTORY),
            tuple("fifo", FileEntry.Type.OTHER));
    assertRefused(TOO_LARGE, "more than 3", () -> files.list("/workspace", 3));
  }

  private void write(String path, String content) throws IOException {
    files.write(path, null, text(content));
  }

  private byte[] read(String path, long offset, long length) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    files.read(path, offset, length, content);
    return content.toByteArray();
  }

  private static InputStream text(String content) {
    return new ByteArrayInputStream(content.getBytes(UTF_8));
  }

  private static byte[] randomBytes(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}
