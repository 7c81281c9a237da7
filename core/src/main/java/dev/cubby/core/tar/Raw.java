package dev.cubby.core.tar;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Raw strings, with one char for each byte. To Linux a name is any bytes, which the JDK's paths and
 * ordinary decoding would damage. Raw strings sort as their bytes do.
 */
public final class Raw {
  private Raw() {}

  public static String of(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  public static byte[] bytes(String raw) {
    return raw.getBytes(ISO_8859_1);
  }

  /** For a reader: decoded as UTF-8, with {@code \xff} for each byte that is not. */
  public static String show(String raw) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer bytes = ByteBuffer.wrap(bytes(raw));
    CharBuffer text = CharBuffer.allocate(4 * raw.length());
    while (decoder.decode(bytes, text, true).isError()) {
      text.put("\\x%02x".formatted(bytes.get()));
    }
    return text.flip().toString();
  }

  public static String of(MemorySegment memory, long offset, long length) {
    return of(memory.asSlice(offset, length).toArray(JAVA_BYTE));
  }
}
