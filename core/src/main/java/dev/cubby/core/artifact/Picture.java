package dev.cubby.core.artifact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.sdk.internal.Json;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * An image that a model can be shown. One that its provider refuses can spoil a whole conversation,
 * so the frame of the file is checked. Its pixels are hostile, and are never decoded here.
 */
public record Picture(String type, String base64) {
  private static final int MAX_SIDE = 8000;

  /** The formats that models take, each with how its files begin. */
  enum Format {
    PNG("\\x89PNG\r\n\\x1a\n"),
    JPEG("\\xff\\xd8\\xff"),
    GIF("GIF8[79]a"),
    WEBP("(?s)RIFF.{4}WEBP");

    private final Pattern start;

    Format(String start) {
      this.start = Pattern.compile(start);
    }

    static Optional<Format> of(byte[] bytes) {
      String head = new String(bytes, 0, Math.min(bytes.length, 12), ISO_8859_1);
      return Stream.of(values()).filter(each -> each.start.matcher(head).lookingAt()).findFirst();
    }

    String type() {
      return "image/" + Json.name(this);
    }
  }

  /** Nothing, unless the bytes are a whole image of at most 8,000 pixels a side. */
  public static Optional<Picture> of(byte[] bytes) {
    return Format.of(bytes)
        .filter(format -> isSound(format, ByteBuffer.wrap(bytes)))
        .map(format -> new Picture(format.type(), Base64.getEncoder().encodeToString(bytes)));
  }

  private static boolean isSound(Format format, ByteBuffer file) {
    try {
      return switch (format) {
        case PNG -> isSoundPng(file);
        case JPEG -> isSoundJpeg(file);
        case GIF -> isSoundGif(file.order(ByteOrder.LITTLE_ENDIAN));
        case WEBP -> isSoundWebp(file.order(ByteOrder.LITTLE_ENDIAN));
      };
    } catch (IndexOutOfBoundsException endsEarly) {
      return false;
    }
  }

  /** Chunks of length, name, data and checksum: the header first, then pixels, then the end. */
  private static boolean isSoundPng(ByteBuffer file) {
    boolean hasPixels = false;
    for (int at = 8; !word(file, at + 4).equals("IEND"); at += file.getInt(at) + 12) {
      ByteBuffer data = file.slice(at + 8, file.getInt(at));
      CRC32 checksum = new CRC32();
      checksum.update(file.slice(at + 4, data.limit() + 4));
      if ((int) checksum.getValue() != file.getInt(at + 8 + data.limit())) {
        return false;
      }
      hasPixels |= word(file, at + 4).equals("IDAT");
    }
    return hasPixels && word(file, 12).equals("IHDR") && fits(file.getInt(16), file.getInt(20));
  }

  /** Segments of marker and length, up to the frame's header; and the end marker last. */
  private static boolean isSoundJpeg(ByteBuffer file) {
    int at = 2;
    while (file.getChar(at) < 0xffc0 || file.getChar(at) > 0xffc2) {
      at += file.getChar(at + 2) + 2;
    }
    return fits(file.getChar(at + 7), file.getChar(at + 5))
        && file.getChar(file.limit() - 2) == 0xffd9;
  }

  private static boolean isSoundGif(ByteBuffer file) {
    return fits(file.getChar(6), file.getChar(8)) && file.getChar(file.limit() - 2) == 0x3b00;
  }

  private static boolean isSoundWebp(ByteBuffer file) {
    return file.getInt(4) == file.limit() - 8
        && switch (word(file, 12)) {
          case "VP8 " -> fits(file.getChar(26) & 0x3fff, file.getChar(28) & 0x3fff);
          case "VP8L" ->
              fits((file.getInt(21) & 0x3fff) + 1, ((file.getInt(21) >> 14) & 0x3fff) + 1);
          case "VP8X" -> fits((file.getInt(24) & 0xffffff) + 1, (file.getInt(27) & 0xffffff) + 1);
          default -> false;
        };
  }

  private static String word(ByteBuffer file, int at) {
    return ISO_8859_1.decode(file.slice(at, 4)).toString();
  }

  private static boolean fits(int width, int height) {
    return Math.min(width, height) > 0 && Math.max(width, height) <= MAX_SIDE;
  }
}
