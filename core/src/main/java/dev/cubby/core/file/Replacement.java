package dev.cubby.core.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.nio.charset.StandardCharsets;

/** Replaces one exact match and leaves every other byte alone, whatever the file's encoding. */
final class Replacement {
  private Replacement() {}

  static byte[] apply(String path, byte[] file, String old, String replacement) {
    if (old.isEmpty()) {
      throw CubbyException.invalid(
          "old is empty.", "Pass the exact text to replace, or write the whole file.");
    }
    String content = new String(file, StandardCharsets.ISO_8859_1); // One character to a byte.
    // Callers type \n, also for a file whose lines all end in \r\n.
    boolean crlf = content.contains("\r\n") && !content.replace("\r\n", "").contains("\n");
    String wanted = asStored(old, crlf);
    int at = content.indexOf(wanted);
    if (at < 0) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The text in old does not occur in %s.".formatted(path),
          "Read the file again, and copy the text exactly, with its indentation.");
    }
    if (content.indexOf(wanted, at + 1) >= 0) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "The text in old occurs more than once in %s.".formatted(path),
          "Add neighbouring lines until it matches only one place.");
    }
    return (content.substring(0, at)
            + asStored(replacement, crlf)
            + content.substring(at + wanted.length()))
        .getBytes(StandardCharsets.ISO_8859_1);
  }

  private static String asStored(String text, boolean crlf) {
    String lines = crlf ? text.replace("\r\n", "\n").replace("\n", "\r\n") : text;
    return new String(lines.getBytes(UTF_8), StandardCharsets.ISO_8859_1);
  }
}
