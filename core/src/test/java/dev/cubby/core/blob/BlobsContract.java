package dev.cubby.core.blob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.id.BlobId;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Random;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;

/** What every store of blobs must do. */
interface BlobsContract {
  Blobs blobs() throws IOException;

  @Test
  default void returnsWhatWasWrittenUntilItIsDeleted() throws IOException {
    Blobs blobs = blobs();
    BlobId id = BlobId.random();

    assertThat(blobs.write(id, out -> out.write("abc".getBytes(UTF_8))))
        .isEqualTo(
            new Blobs.Stored(
                3, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"));
    try (InputStream in = blobs.read(id)) {
      assertThat(in).hasContent("abc");
    }

    blobs.delete(id);
    blobs.delete(id);
    assertMissing(blobs, id);
  }

  @Test
  default void aWriteThatFailsLeavesNoBlob() throws IOException {
    Blobs blobs = blobs();
    BlobId id = BlobId.random();

    assertThatThrownBy(() ->
            blobs.write(
                id,
                out -> {
                  out.write(new byte[1 << 20]);
                  throw new IOException("cut short");
                }))
        .hasMessage("cut short");

    assertMissing(blobs, id);
  }

  @Test
  default void aLargeBlobAndAnEmptyOneComeBackWholeAndALargeFailureLeavesNone() throws IOException {
    Blobs blobs = blobs();
    byte[] piece = new byte[1 << 20];
    new Random(1).nextBytes(piece);
    for (int pieces : List.of(0, 70)) {
      Blobs.Content content =
          out -> {
            for (int at = 0; at < pieces; at++) {
              out.write(piece, at, piece.length - at);
            }
          };
      BlobId id = BlobId.random();
      assertThatThrownBy(() ->
              blobs.write(
                  id,
                  out -> {
                    content.writeTo(out);
                    throw new IOException("cut short");
                  }))
          .hasMessage("cut short");
      assertMissing(blobs, id);

      Blobs.Stored stored = blobs.write(id, content);

      try (InputStream in = blobs.read(id)) {
        assertThat(DigestUtils.sha256Hex(in)).isEqualTo(stored.sha256());
      }
      blobs.delete(id);
    }
  }

  @Test
  default void aSpooledFileCanBeReadFromAnywhere() throws IOException {
    try (FileChannel file = blobs().spool(out -> out.write("abc".getBytes(UTF_8)))) {
      assertThat(Channels.newInputStream(file.position(1))).hasContent("bc");
    }
  }

  private static void assertMissing(Blobs blobs, BlobId id) {
    assertThatThrownBy(() -> blobs.read(id))
        .isInstanceOfSatisfying(
            CubbyException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NOT_FOUND));
  }
}
