package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.EditRequest;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.FileClient;
import dev.cubby.sdk.FileContent;
import dev.cubby.sdk.FileEntry;
import dev.cubby.sdk.FileListing;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FileTest extends SandboxFixture {
  private static final int LARGE = 300_000_000;

  @Test
  void aFileLargerThanTheServersHeapTravelsBothWays() throws Exception {
    long server = cubby.pid(TestInstallation.Part.SERVER);
    DigestInputStream sent = digesting(noise(LARGE));
    assertThat(sandbox().files().write("large", sent, null).size()).isEqualTo(LARGE);
    String hash = hash(sent);
    assertThat(run("sha256sum large")).startsWith(hash);
    try (DigestInputStream fetched = digesting(sandbox().files().open("large"))) {
      fetched.transferTo(OutputStream.nullOutputStream());
      assertThat(hash(fetched)).isEqualTo(hash);
    }
    assertThat(cubby.pid(TestInstallation.Part.SERVER)).isEqualTo(server);
  }

  @Test
  void binaryAndEmptyFilesComeBackIdentical() {
    byte[] everyByte = new byte[256];
    IntStream.range(0, 256).forEach(value -> everyByte[value] = (byte) value);
    byte[] png =
        Base64.getDecoder()
            .decode(
                "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==");
    FileClient files = sandbox().files();
    for (byte[] content : List.of(everyByte, png, new byte[0])) {
      files.write("a b+c%&ü.bin", content);
      assertThat(files.read("a b+c%&ü.bin")).isEqualTo(content);
      assertThat(files.page("a b+c%&ü.bin", 0, null, FileContent.Encoding.BASE64).content())
          .isEqualTo(Base64.getEncoder().encodeToString(content));
    }
    files.write("picture.png", png);
    assertThat(
            refusal(() -> files.page("picture.png", 0, null, FileContent.Encoding.UTF8)).message())
        .contains("binary");
  }

  @Test
  void textIsPagedBetweenCharacters() {
    String text = "a" + "日".repeat(20_000);
    sandbox().files().write("text", text.getBytes(UTF_8));
    StringBuilder read = new StringBuilder();
    for (Long offset = 0L; offset != null; ) {
      FileContent page = sandbox().files().page("text", offset, 10_001, FileContent.Encoding.UTF8);
      read.append(page.content());
      offset = page.nextOffset();
    }
    assertThat(read).hasToString(text);
  }

  @Test
  void anEditKeepsTheModeTheOwnerAndEveryOtherLine() {
    run(
        "printf '#!/bin/sh\\necho old\\n' > run.sh; chmod 755 run.sh; chown user run.sh; printf"
            + " 'a\\r\\nb\\r\\nc\\r\\n' > dos.txt");
    sandbox().files().edit(new EditRequest("run.sh", "old", "new"));
    sandbox().files().edit(new EditRequest("dos.txt", "b", "B"));
    assertThat(run("./run.sh; stat -c '%a %U' run.sh")).isEqualTo("new\n755 user\n");
    assertThat(sandbox().files().read("dos.txt")).asString(UTF_8).isEqualTo("a\r\nB\r\nc\r\n");
  }

  @Test
  void editsSentTogetherAreAllKept() {
    run("seq -f '<%g>' 10 > list");
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      IntStream.rangeClosed(1, 10)
          .forEach(line ->
              threads.execute(() ->
                  sandbox().files().edit(new EditRequest("list", "<" + line + ">", "" + line))));
    }
    assertThat(run("cat list")).isEqualTo(numbers(1, 10));
  }

  @Test
  void aDroppedUploadLeavesTheOldFileAndNothingElse() throws IOException {
    run("echo old > file");
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), cubby.port())) {
      String head =
          """
          PUT /v1/sandboxes/%s/files?path=file HTTP/1.1\r
          Host: localhost\r
          Authorization: Bearer %s\r
          Content-Length: 8000000\r
          \r
          """
              .formatted(id, cubby.key());
      socket.getOutputStream().write(head.getBytes(UTF_8));
      socket.getOutputStream().write(new byte[4_000_000]);
      await().until(() -> sandbox().status().steps().getLast().kind().equals("upload"));
    }
    await().untilAsserted(() -> assertThat(sandbox().status().steps().getLast().ok()).isFalse());
    await().untilAsserted(() -> assertThat(run("ls -A; cat file")).isEqualTo("file\nold\n"));
  }

  @Test
  void aFolderTravelsBetweenSandboxesWithItsModesAndLinks() throws IOException {
    run(
        "mkdir -p app/empty app/src && echo hi > 'app/src/a b' && chmod 750 'app/src/a b' && ln -s"
            + " /etc/hosts app/link");
    String describe = "cd app && find . -mindepth 1 -printf '%p %y %m %l\\n' | sort && cat src/*";
    String expected = run(describe);
    SandboxClient other = sandbox(start(StartRequest.builder()));
    try (InputStream tar = sandbox().files().openArchive("app")) {
      other.files().writeArchive("app", tar);
    }
    assertThat(other.exec(describe).stdout()).isEqualTo(expected);
    FileListing listing = other.files().list("app", 1, 1);
    assertThat(listing.entries())
        .singleElement()
        .extracting(FileEntry::name, FileEntry::type)
        .containsExactly("link", FileEntry.Type.SYMLINK);
    assertThat(listing.nextOffset()).isEqualTo(2);
  }

  @Test
  void whatIsNoFileIsRefusedByName() {
    run("mkfifo pipe");
    assertThat(refusal(() -> sandbox().files().read("missing")).message())
        .contains("/workspace/missing");
    assertThat(
            Stream.of("pipe", "/etc", "/dev/zero")
                .map(path -> refusal(() -> sandbox().files().read(path)).code()))
        .containsOnly(ErrorCode.INVALID);
  }

  private static InputStream noise(int length) {
    Random random = new Random(18);
    return new InputStream() {
      private int left = length;

      @Override
      public int read() {
        throw new UnsupportedOperationException("Read in blocks");
      }

      @Override
      public int read(byte[] target, int offset, int wanted) {
        byte[] block = new byte[Math.min(left, wanted)];
        random.nextBytes(block);
        System.arraycopy(block, 0, target, offset, block.length);
        left -= block.length;
        return block.length == 0 ? -1 : block.length;
      }
    };
  }

  private static DigestInputStream digesting(InputStream in) throws NoSuchAlgorithmException {
    return new DigestInputStream(in, MessageDigest.getInstance("SHA-256"));
  }

  private static String hash(DigestInputStream in) {
    return HexFormat.of().formatHex(in.getMessageDigest().digest());
  }
}
