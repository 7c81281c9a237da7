package dev.cubby.core.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.core.text.Utf8;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.FileContent;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Turns file bytes into JSON's text and back. */
final class Pages {
  private Pages() {}

  /** {@code bytes} holds one byte more than {@code limit} if the file goes on. */
  static FileContent of(
      String path,
      long size,
      long offset,
      byte[] bytes,
      int limit,
      FileContent.Encoding encoding,
      @Nullable String notice) {
    boolean more = bytes.length > limit;
    int end = Math.min(bytes.length, limit);
    if (more && encoding == FileContent.Encoding.UTF8) {
      end = Utf8.boundary(bytes, end);
    }
    String content =
        switch (encoding) {
          case UTF8 ->
              text(path, size, bytes, offset == 0 ? 0 : Math.min(end, Utf8.leftovers(bytes)), end);
          case BASE64 -> Base64.getEncoder().encodeToString(Arrays.copyOf(bytes, end));
        };
    return new FileContent(path, size, more ? offset + end : null, encoding, notice, content);
  }

  static byte[] decode(String content, FileContent.Encoding encoding) {
    try {
      return switch (encoding) {
        case UTF8 -> content.getBytes(UTF_8);
        case BASE64 -> Base64.getDecoder().decode(content.replaceAll("\\s", ""));
      };
    } catch (IllegalArgumentException e) {
      throw CubbyException.invalid(
          "content is not base64, so nothing was written.",
          "Encode it as standard base64, or use the encoding utf8.");
    }
  }

  private static String text(String path, long size, byte[] bytes, int from, int to) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, from, to - from)).toString();
      if (text.indexOf('\0') < 0) {
        return text;
      }
    } catch (CharacterCodingException notText) {
      // Refused below, like a file with NULs.
    }
    throw CubbyException.invalid(
        "%s is binary, or text in another encoding than UTF-8 (%s)."
            .formatted(path, Texts.bytes(size)),
        "Read it with the encoding base64, or inspect it with a command.");
  }
}
