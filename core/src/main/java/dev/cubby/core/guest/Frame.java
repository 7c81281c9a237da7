package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** A frame from the guest, read field by field. A missing field is a breach of protocol. */
final class Frame {
  private final int type;
  private final ByteBuffer payload;

  Frame(int type, byte[] payload) {
    this.type = type;
    this.payload = ByteBuffer.wrap(payload);
  }

  int type() {
    return type;
  }

  int length() {
    return payload.limit();
  }

  Frame expect(int wanted) {
    Failures.require(type == wanted, "frame " + type + " came in place of " + wanted);
    return this;
  }

  /** For a field that an older guest does not send. */
  boolean hasMore() {
    return payload.hasRemaining();
  }

  int u8() {
    return Byte.toUnsignedInt(next(1).get());
  }

  boolean flag() {
    return u8() != 0;
  }

  int i32() {
    return next(4).getInt();
  }

  long i64() {
    return next(8).getLong();
  }

  /** A size, offset or span, small enough that sums of a few cannot overflow. */
  long count() {
    long value = i64();
    Failures.require(value >= 0 && value < 1L << 60, "a number was out of range");
    return value;
  }

  byte[] rawText(int maxBytes) {
    int start = payload.position();
    while (u8() != 0) {
      Failures.require(payload.position() - start <= maxBytes, "a text was too long");
    }
    byte[] bytes = new byte[payload.position() - start - 1];
    payload.get(start, bytes);
    return bytes;
  }

  byte[] bytes(int length) {
    Failures.require(length >= 0, "a length was negative");
    ByteBuffer source = next(length);
    byte[] bytes = new byte[length];
    source.get(bytes);
    return bytes;
  }

  String text(int maxBytes) {
    return new String(rawText(maxBytes), UTF_8);
  }

  /** The content that ends a frame: never empty, so that every frame is progress. */
  @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps exactly that array.
  byte[] rest() {
    Failures.require(payload.hasRemaining(), "a frame had no content");
    if (payload.position() == 0) {
      return payload.array();
    }
    byte[] bytes = new byte[payload.remaining()];
    payload.get(bytes);
    return bytes;
  }

  private ByteBuffer next(int length) {
    Failures.require(payload.remaining() >= length, "a frame ended early");
    return payload;
  }
}
