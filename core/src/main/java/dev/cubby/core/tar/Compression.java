package dev.cubby.core.tar;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;

/** Tells gzip and zstd from plain data by the first bytes, since media types are often wrong. */
public final class Compression {
  private enum Format {
    PLAIN,
    GZIP,
    ZSTD
  }

  private static final int BUFFER_BYTES = 64 << 10;

  private Compression() {}

  /** Closing the result closes {@code data}. */
  public static InputStream plain(InputStream data) throws IOException {
    BufferedInputStream input = new BufferedInputStream(data, BUFFER_BYTES);
    return switch (format(input)) {
      case GZIP -> new GZIPInputStream(input, BUFFER_BYTES);
      case ZSTD -> new ZstdInputStreamNoFinalizer(input);
      case PLAIN -> input;
    };
  }

  public static boolean isPlain(BufferedInputStream data) throws IOException {
    return format(data) == Format.PLAIN;
  }

  private static Format format(BufferedInputStream input) throws IOException {
    input.mark(4);
    String magic = HexFormat.of().formatHex(input.readNBytes(4));
    input.reset();
    if (magic.startsWith("1f8b")) {
      return Format.GZIP;
    }
    // The second is a skippable frame's, with which parallel compressors begin.
    return magic.matches("28b52ffd|5.2a4d18") ? Format.ZSTD : Format.PLAIN;
  }
}
