package dev.cubby.core.guest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.Talker;
import dev.cubby.fuzz.Target;
import dev.cubby.fuzz.Tars;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * An archive that a caller unpacks into a sandbox. It is refused as invalid, or the guest gets only
 * names that lead down from the folder, which the guest does not check again.
 */
public final class UploadedArchiveTarget implements Target {
  private static final byte[] CONSENT = {Protocol.OK, 0, 0, 0, 0, Protocol.END, 0, 0, 0, 0};

  private final Talker guest = new Talker();
  private final GuestFiles files = new SocketGuest(new GuestAddress(guest.path(), "")).files("u");

  public UploadedArchiveTarget() throws IOException {}

  @Override
  public List<byte[]> seeds() throws IOException {
    return Tars.seeds();
  }

  @Override
  public boolean run(byte[] input) throws Exception {
    guest.willSay(CONSENT);
    try {
      files.writeTree("/w", new ByteArrayInputStream(Tars.sealed(input)));
      return true;
    } catch (CubbyException e) {
      if (guest.heard().length < Talker.MAX_HEARD_BYTES) {
        assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.INVALID);
      }
      return false;
    } finally {
      checkNames(ByteBuffer.wrap(guest.heard()));
    }
  }

  private static void checkNames(ByteBuffer sent) {
    for (sent.position(1); sent.remaining() >= Protocol.HEADER_BYTES; ) {
      int type = sent.get();
      byte[] fields = new byte[Math.min(sent.getInt(), sent.remaining())];
      sent.get(fields);
      if (type == Protocol.ENTRY && sent.hasRemaining()) {
        String[] texts = Bytes.text(fields).substring(1 + 4 + 8 + 8).split("\0", -1);
        assertThat(texts[0].split("/", -1)).doesNotContain("", ".", "..");
        if (fields[0] == Entry.HARD_LINK) {
          assertThat(texts[1]).doesNotStartWith("/");
          assertThat(texts[1].split("/", -1)).doesNotContain("..");
        }
      }
    }
  }
}
