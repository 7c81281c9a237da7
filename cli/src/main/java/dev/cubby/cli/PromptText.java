package dev.cubby.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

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

/** Reads a prompt as editors and shells save it. */
final class PromptText {
  private static final int MAX_BYTES = 1 << 20;

  private PromptText() {}

  /** {@code -} is the standard input. */
  static String read(String file) throws IOException {
    if (new File(file).isDirectory()) {
      throw CubbyException.invalid(file + " is a folder.", "Pass the file that holds the prompt.");
    }
    byte[] bytes;
    try (InputStream content =
        file.equals("-") ? System.in : Files.newInputStream(TypedPaths.real(file))) {
      bytes = content.readNBytes(MAX_BYTES + 1);
    }
    if (bytes.length > MAX_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "A prompt is at most 1 MiB.",
          "Put the rest in a file in the agent's folder, and name that.");
    }
    // PowerShell's > writes UTF-16.
    boolean wide = bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE && (bytes[0] ^ bytes[1]) == 1;
    try {
      return checked(
          (wide ? StandardCharsets.UTF_16 : UTF_8)
              .newDecoder()
              .decode(ByteBuffer.wrap(bytes))
              .toString());
    } catch (CharacterCodingException e) {
      throw new CubbyException(
          ErrorCode.INVALID, file + " is not UTF-8 text.", "Save it as UTF-8.", e);
    }
  }

  static String checked(String text) {
    String clean = text.replace("\uFEFF", "").replace("\r\n", "\n");
    if (clean.isBlank() || clean.contains("\0")) {
      throw CubbyException.invalid(
          "The prompt is empty, or is not text.", "Say what the agent is to do.");
    }
    return clean;
  }
}
