package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Collection;

/** A frame for the guest, built field by field. */
final class Message {
  /** Longer than any real wait, and far from overflowing the guest's clock. */
  private static final Duration LONGEST = Duration.ofDays(100 * 365);

  private ByteBuffer buffer = ByteBuffer.allocate(128);

  Message(int type) {
    buffer.put((byte) type).putInt(0);
  }

  Message u8(int value) {
    room(1).put((byte) value);
    return this;
  }

  Message flag(boolean value) {
    return u8(value ? 1 : 0);
  }

  Message u32(int value) {
    room(4).putInt(value);
    return this;
  }

  Message i64(long value) {
    room(8).putLong(value);
    return this;
  }

  Message duration(Duration value) {
    return i64(bounded(value).toMillis());
  }

  static Duration bounded(Duration value) {
    return value.isNegative() ? Duration.ZERO : value.compareTo(LONGEST) > 0 ? LONGEST : value;
  }

  Message cursor(OutputCursor cursor) {
    return i64(cursor.stdout()).i64(cursor.stderr());
  }

  /** {@code what} names the text in the refusal of a NUL. */
  Message text(String what, String value) {
    return text(what, value, UTF_8);
  }

  Message text(String what, String value, Charset charset) {
    byte[] bytes = Texts.withoutNul(what, value).getBytes(charset);
    return bytes(bytes, 0, bytes.length).u8(0);
  }

  Message texts(String what, Collection<String> values) {
    u32(values.size());
    values.forEach(value -> text(what, value));
    return this;
  }

  Message bytes(byte[] bytes, int offset, int length) {
    room(length).put(bytes, offset, length);
    return this;
  }

  ByteBuffer encode() {
    return buffer.duplicate().putInt(1, buffer.position() - Protocol.HEADER_BYTES).flip();
  }

  private ByteBuffer room(int length) {
    if (length > Protocol.MAX_REQUEST_BYTES - buffer.position()) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The command and its variables are larger than %s."
              .formatted(Texts.bytes(Protocol.MAX_REQUEST_BYTES)),
          "Write the large part to a file, and have the command read that.");
    }
    if (length > buffer.remaining()) {
      buffer = ByteBuffer.allocate(2 * buffer.capacity() + length).put(buffer.flip());
    }
    return buffer;
  }
}
