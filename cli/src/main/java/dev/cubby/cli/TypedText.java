package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.cli.local.LocalFailures;
import dev.cubby.cli.local.TypedPaths;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;

/** Reads a prompt or code as editors and shells save it. */
final class TypedText {
  private static final int MAX_BYTES = 1 << 20;

  private TypedText() {}

  /** {@code -} is the standard input. */
  static String read(String file, String subject) throws IOException {
    if (new File(file).isDirectory()) {
      throw CubbyException.invalid(
          file + " is a folder.", "Pass the file that holds the %s.".formatted(subject));
    }
    byte[] bytes;
    try (InputStream content =
        file.equals("-") ? System.in : Files.newInputStream(TypedPaths.real(file))) {
      bytes = content.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw LocalFailures.of("read the " + subject, e);
    }
    if (bytes.length > MAX_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The %s is over 1 MiB.".formatted(subject),
          "Put the rest in a file that it can refer to.");
    }
    // PowerShell's > writes UTF-16.
    boolean wide = bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE && (bytes[0] ^ bytes[1]) == 1;
    try {
      return checked(
          (wide ? StandardCharsets.UTF_16 : UTF_8)
              .newDecoder()
              .decode(ByteBuffer.wrap(bytes))
              .toString(),
          subject);
    } catch (CharacterCodingException e) {
      throw new CubbyException(
          ErrorCode.INVALID, file + " is not UTF-8 text.", "Save it as UTF-8.", e);
    }
  }

  static String checked(String text, String subject) {
    String clean = text.replace("\uFEFF", "").replace("\r\n", "\n");
    if (clean.isBlank() || clean.contains("\0")) {
      throw CubbyException.invalid(
          "The %s is empty, or is not text.".formatted(subject), "Say what is to be done.");
    }
    return clean;
  }
}
