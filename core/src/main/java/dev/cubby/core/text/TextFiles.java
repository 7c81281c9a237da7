package dev.cubby.core.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads small files that people edit. */
public final class TextFiles {
  private TextFiles() {}

  /**
   * The file as UTF-8, without byte order marks and with no-break spaces as plain ones.
   *
   * @throws CubbyException {@code INVALID} if it is larger than {@code maxBytes}, or is UTF-16
   */
  public static String read(Path file, int maxBytes) throws IOException {
    byte[] bytes;
    try (InputStream input = Files.newInputStream(file)) {
      bytes = input.readNBytes(maxBytes + 1);
    }
    if (bytes.length > maxBytes) {
      throw CubbyException.invalid(
          "%s is larger than %s.".formatted(file, Texts.bytes(maxBytes)),
          "Check that it is the right file.");
    }
    String text = new String(bytes, UTF_8);
    if (text.indexOf('\0') >= 0) {
      throw CubbyException.invalid(file + " is not UTF-8 text.", "Save it as UTF-8.");
    }
    return text.replace("\uFEFF", "").replace('\u00A0', ' ');
  }
}
