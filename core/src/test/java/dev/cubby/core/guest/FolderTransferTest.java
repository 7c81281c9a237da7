package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.FORBIDDEN;
import static dev.cubby.sdk.ErrorCode.INVALID;
import static dev.cubby.sdk.ErrorCode.NOT_FOUND;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.input.BrokenInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The system's own tar makes and unpacks the archives. */
class FolderTransferTest extends SandboxTestBase {
  private static final String MAKE_TREE =
      """
      mkdir src; cd src
      long=$(printf 'n%.0s' {1..150})
      mkdir -p empty "$long/$long" a a-b locked
      seq 100000 > "$long/$long/日本 語"; : > a/zero; echo x > a-b/x; echo y > locked/y
      echo 'echo hi' > run; chmod 755 run; ln run hard
      ln -s /usr/bin/env absolute; ln -s "$long/$long" relative
      truncate -s 1M sparse; echo end >> sparse
      find . -exec touch -h -d @1700000000 {} +
      chmod 444 locked/y; chmod 555 locked
      """;

  private static final String DESCRIBE =
      """
      find . -mindepth 1 -printf '%p %y %m %u %Ts %l\\n' | sort
      find . -type f -exec cksum {} + | sort
      """;

  private GuestFiles files;

  @BeforeEach
  void actAsTheUser() {
    files = guest.files("user");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--format=gnu", "--format=pax", "-z", "-S", "-S --format=pax"})
  void ordinaryArchivesUnpackExactlyAlsoASecondTime(String flags) throws IOException {
    sandbox.output(MAKE_TREE);
    byte[] archive = tar(flags + " -C src .");
    for (int time = 0; time < 2; time++) {
      assertThat(unpack("/workspace/new/copy", archive)).isEqualTo(1_637_487);
      assertThat(describe("new/copy")).isEqualTo(describe("src"));
    }
    assertThat(sandbox.output("stat -c %h new/copy/hard")).isEqualTo("2\n");
  }

  @Test
  void aFolderComesOutAsTheSameTreeWhateverItsNames() throws IOException {
    sandbox.output(MAKE_TREE + "touch $'\\xff\\xfe' $'two\\nlines' 'back\\slash'");
    String expected = describe("src");
    sandbox.output("mkfifo src/left-out");
    try (var archive = Files.newOutputStream(sandbox.workspace().resolve("out.tar"))) {
      files.readTree("/workspace/src", archive);
    }
    sandbox.output("mkdir copy; tar -C copy -xpf out.tar; test -e copy/$'\\xff\\xfe'");
    assertThat(describe("copy")).isEqualTo(expected);
  }

  @Test
  void anEmptyFolderGoesBothWays() throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    files.readTree("/workspace", archive);
    assertThat(unpack("/workspace/made", archive.toByteArray())).isZero();
    assertThat(sandbox.output("find .")).isEqualTo(".\n./made\n");
  }

  @Test
  void namesThatLeaveTheFolderAreRefused() throws IOException {
    sandbox.output("mkdir in out; echo x > out/x; ln -s ../out in/link; ln out/x in/y");
    byte[] dots = tar("-P -C in ../out/x");
    byte[] absolute = tar("-P /workspace/out/x");
    byte[] throughLink = tar("-C in link link/x");
    byte[] hardLink = tar("-P -C in y y --transform 's,^y$,../out/x,RSh'");
    sandbox.output("rm out/x");
    for (byte[] archive : new byte[][] {dots, absolute, throughLink, hardLink}) {
      assertRefused(INVALID, "leaves the folder", () -> unpack("/workspace/target", archive));
    }
    assertThat(sandbox.output("ls -A out")).isEmpty();
  }

  @Test
  void linksThatStayInsideAreFollowedAndLinkedFilesReplaced() throws IOException {
    sandbox.output(
        """
        mkdir -p src/lib target/usr; echo new | tee src/lib/a > src/b; echo old > kept
        ln -s usr target/lib; ln -s ../kept target/b
        """);
    unpack("/workspace/target", tar("-C src ."));
    assertThat(sandbox.output("cat target/usr/a target/b kept")).isEqualTo("new\nnew\nold\n");
  }

  @Test
  void damageIsToldFromAFailureOfTheCallersStream() throws IOException {
    sandbox.output("seq 50000 > a; echo b > b");
    byte[] whole = tar("b a");
    byte[] flipped = whole.clone();
    flipped[0] ^= 1;
    byte[] zipped = tar("-z a");
    zipped[zipped.length - 6] ^= 1;
    byte[][] damaged = {
      new byte[0], {'h', 'i'}, Arrays.copyOf(whole, 1024), Arrays.copyOf(whole, 9000), flipped
    };
    for (byte[] archive : damaged) {
      assertRefused(INVALID, "damaged", () -> unpack("/workspace/target", archive));
    }
    IOException dropped = new IOException("dropped");
    InputStream half =
        new SequenceInputStream(
            new ByteArrayInputStream(whole, 0, 200_000), new BrokenInputStream(() -> dropped));
    assertThatThrownBy(() -> files.writeTree("/workspace/target", half)).isSameAs(dropped);
    assertThat(sandbox.output("ls -A target")).isEqualTo("b\n");
    assertRefused(INVALID, "damaged", () -> unpack("/workspace/target", zipped));
  }

  @Test
  void anEndlessHeaderIsRefused() throws IOException {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(archive)) {
      TarArchiveEntry entry = new TarArchiveEntry("a");
      entry.addPaxHeader("comment", "n".repeat(1 << 20));
      tar.putArchiveEntry(entry);
      tar.closeArchiveEntry();
    }
    assertRefused(INVALID, "too long", () -> unpack("/workspace", archive.toByteArray()));
  }

  @Test
  void refusalsNameThePath() throws IOException {
    sandbox.output("head -c 3000000 /dev/zero > big; mkdir d; install -m 0 /dev/null d/secret");
    byte[] archive = tar("big");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    assertRefused(NOT_FOUND, "/no/such", () -> files.readTree("/no/such", out));
    assertRefused(INVALID, "/workspace/big", () -> files.readTree("/workspace/big", out));
    assertThat(out.size()).isZero();
    assertRefused(FORBIDDEN, "/workspace/d/secret", () -> files.readTree("/workspace/d", out));
    assertRefused(INVALID, "/workspace/big", () -> unpack("/workspace/big", archive));
    assertRefused(FORBIDDEN, "/etc/big", () -> unpack("/etc", archive));
    assertRefused(TOO_LARGE, "/small/big", () -> unpack("/small", archive));
  }

  private byte[] tar(String arguments) throws IOException {
    sandbox.output(Script.of("tar -cf /workspace/made.tar " + arguments).with("LANG", "C.UTF-8"));
    return Files.readAllBytes(sandbox.workspace().resolve("made.tar"));
  }

  private long unpack(String path, byte[] archive) throws IOException {
    return files.writeTree(path, new ByteArrayInputStream(archive));
  }

  private String describe(String folder) {
    return sandbox.output(Script.of(DESCRIBE).in("/workspace/" + folder));
  }
}
