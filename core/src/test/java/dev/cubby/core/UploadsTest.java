package dev.cubby.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.call.PieceStream;
import dev.cubby.core.file.Place;
import dev.cubby.core.project.Caller;
import dev.cubby.core.store.TestDatabase;
import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.Step;
import dev.cubby.sdk.internal.Uploaded;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.function.IORunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestDatabase.class)
class UploadsTest extends GuestFixture {
  @Test
  void aLinkWakesTheSandboxAndTakesOneUploadAsAStepOfItsMaker() throws IOException {
    ApiKey key = core.keys().create(owner, new KeyRequest("agent", null, null));
    String link = link(holderOf(key.secret()), "new/a.zip");
    core.rests().park(owner, id);
    restart("first", Map.of());
    assertThat(core.uploads().describe(link).path()).isEqualTo("/workspace/new/a.zip");
    assertThat(sandboxes.status(owner, id).status()).isEqualTo(SandboxStatus.PARKED);

    byte[] zip = zip(UTF_8, 1, "inside");
    assertThat(send(link, "other.zip", zip))
        .isEqualTo(new Uploaded("/workspace/new/a.zip", zip.length, false));

    assertThat(guest.workspace().resolve("new/a.zip")).hasBinaryContent(zip);
    assertThat(lastStep())
        .extracting(Step::kind, Step::actor, Step::ok)
        .containsExactly("upload", "agent", true);
    assertThat(refusal(() -> send(link, null, new byte[1])).message()).contains("has been used");
  }

  @Test
  void aFolderUnpacksArchivesAndKeepsTheNamesOfOtherFiles() throws IOException {
    send(link(owner, "in/"), "C:\\Users\\me\\Report.docx", zip(UTF_8, 1, "word.xml"));
    send(link(owner, "in"), "A.ZIP", zip(Charset.forName("IBM437"), 1, "sub\\é", "__MACOSX/._x"));
    send(link(owner, "in"), null, zip(UTF_8, 1, "日本"));
    send(link(owner, "in"), "a.tar (1).gz", tarGz(1, "./t", "python -> /usr/bin/python3"));

    assertThat(guest.output("cd /workspace/in; find . ! -type d | LC_ALL=C sort").lines())
        .containsExactly("./Report.docx", "./python", "./sub/é", "./t", "./日本");
  }

  @Test
  void anArchiveThatIsRefusedLeavesNothingAndKeepsTheLink() throws IOException {
    restart("first", Map.of("files.max-transfer", "4 MiB", "server.heap", "64 MiB"));
    String link = link(owner, "in/");
    byte[] zip = zip(UTF_8, 1000, "first", "second");
    byte[] tar = tarGz(1000, "first", "second");
    byte[] wrongChecksum = zip.clone();
    wrongChecksum[new String(zip, StandardCharsets.ISO_8859_1).lastIndexOf("PK\1\2") + 16]++;
    String[] many = IntStream.range(0, 8000).mapToObj("%0100d"::formatted).toArray(String[]::new);

    assertRefused(link, tarGz(1, "first", "../out"), "leaves the folder");
    assertRefused(link, tarGz(1, "first", "/workspace/out"), "leaves the folder");
    assertRefused(link, tarGz(1, "first", "up -> ..", "up/out"), "through a link");
    assertRefused(link, tarGz(1, "first", "x".repeat(256)), "cannot be made");
    assertRefused(link, zip(UTF_8, 1, "first", "a/../../out"), "leaves the folder");
    assertRefused(link, zip(UTF_8, 1, "first", "..\\out"), "leaves the folder");
    assertRefused(link, zip(UTF_8, 1, "first", "/workspace/out"), "leaves the folder");
    assertRefused(link, tarGz(3 << 20, "first", "second"), "unpacks to more than 4 MiB");
    assertRefused(link, zip(UTF_8, 3 << 20, "first", "second"), "unpacks to more than 4 MiB");
    assertRefused(link, zip(UTF_8, 0, many), "list of files");
    assertRefused(link, Arrays.copyOf(tar, tar.length - 9), "damaged");
    assertRefused(link, Arrays.copyOf(zip, zip.length - 9), "damaged");
    assertRefused(link, wrongChecksum, "damaged");
    assertRefused(link, "plain text".getBytes(UTF_8), "not a zip, tar or tar.gz");

    assertThat(send(link, null, zip)).isEqualTo(new Uploaded("/workspace/in/", 2000, true));
  }

  @Test
  void ofTwoUploadsAtOnceTheFirstToArriveWholeWins() {
    String link = link(owner, "file");
    InputStream slow = interruptedBy(() -> send(link, null, "quick".getBytes(UTF_8)));

    assertThat(refusal(() -> core.uploads().receive(link, null, slow)).message())
        .contains("has been used");
    assertThat(guest.output("cd /workspace; ls -A; cat file")).isEqualTo("file\nquick");
  }

  @Test
  void aLinkDiesWithItsKeyItsHourAndItsSandbox() {
    ApiKey key = core.keys().create(owner, new KeyRequest("agent", null, null));
    String revoked = link(holderOf(key.secret()), "file");
    InputStream underWay = interruptedBy(() -> core.keys().revoke(owner, key.id()));
    assertThat(refusal(() -> core.uploads().receive(revoked, null, underWay)).message())
        .contains("revoked");

    String old = link(owner, "file");
    pass(Duration.ofHours(1));
    core.uploads().collect();
    assertThat(refusal(() -> send(old, null, new byte[1])).message()).contains("expired");

    String orphan = link(owner, "file");
    sandboxes.stop(owner, id, false);
    assertThat(refusal(() -> send(orphan, null, new byte[1])).message()).contains("has ended");
    assertThat(guest.workspace()).isEmptyDirectory();
  }

  private void assertRefused(String link, byte[] archive, String words) throws IOException {
    assertThat(refusal(() -> send(link, null, archive)).message()).contains(words);
    assertThat(guest.workspace()).isEmptyDirectory();
    assertThat(blobCount()).isZero();
  }

  private String link(Caller maker, String path) {
    return token(core.uploads().create(maker, new Place(id, path, null)).url());
  }

  private Uploaded send(String link, String name, byte[] content) throws IOException {
    return core.uploads().receive(link, name, new ByteArrayInputStream(content));
  }

  /** A megabyte, after which {@code event} happens just before the end. */
  private static InputStream interruptedBy(IORunnable event) {
    return new SequenceInputStream(
        new ByteArrayInputStream(new byte[1 << 20]),
        new PieceStream() {
          @Override
          protected boolean produce() throws IOException {
            event.run();
            return false;
          }
        });
  }

  private static byte[] zip(Charset charset, int size, String... names) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes, charset)) {
      for (String name : names) {
        zip.putNextEntry(new ZipEntry(name));
        zip.write(new byte[size]);
      }
    }
    return bytes.toByteArray();
  }

  /** An entry such as {@code a -> b} is a link. */
  private static byte[] tarGz(int size, String... entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (String entry : entries) {
        String[] parts = entry.split(" -> ", -1);
        boolean link = parts.length > 1;
        TarArchiveEntry header =
            new TarArchiveEntry(
                parts[0], link ? TarConstants.LF_SYMLINK : TarConstants.LF_NORMAL, true);
        header.setLinkName(link ? parts[1] : "");
        header.setSize(link ? 0 : size);
        tar.putArchiveEntry(header);
        tar.write(new byte[(int) header.getSize()]);
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }
}
