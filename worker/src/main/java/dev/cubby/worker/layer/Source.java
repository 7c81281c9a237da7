package dev.cubby.worker.layer;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A layer's tar archive, decompressed and charged to an allowance. A failure of the given stream
 * stays what it was, and any other is the layer's. Closing this leaves the given stream open.
 */
final class Source extends InputStream {
  private static final int BUFFER_BYTES = 256 << 10;

  private final Given given;
  private final InputStream plain;
  private final Allowance allowance;

  Source(InputStream layer, Allowance allowance) throws IOException {
    this.given = new Given(layer);
    this.allowance = allowance;
    try {
      this.plain = decompress(new BufferedInputStream(given, BUFFER_BYTES));
    } catch (IOException e) {
      throw blame(e);
    }
  }

  /** Whether it is a compressed nothing, which some builders write for an empty layer. */
  boolean isEmpty() throws IOException {
    try {
      plain.mark(1);
      boolean empty = plain.read() < 0;
      plain.reset();
      return empty;
    } catch (IOException e) {
      throw blame(e);
    }
  }

  /** Padding follows the last entry, and after it the compressor's checksum. */
  void drain() throws IOException {
    transferTo(OutputStream.nullOutputStream());
    if (given.failure != null) {
      throw given.failure;
    }
    byte[] rest = new byte[TarHeader.BYTES];
    for (int count; (count = given.read(rest)) >= 0; ) {
      allowance.chargeBytes(count);
    }
  }

  @Override
  public int read() throws IOException {
    return readOne(this);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count;
    try {
      count = plain.read(bytes, offset, length);
    } catch (IOException e) {
      throw blame(e);
    }
    allowance.chargeBytes(Math.max(count, 0));
    return count;
  }

  @Override
  public void close() throws IOException {
    plain.close();
  }

  private IOException blame(IOException failure) {
    if (given.failure != null) {
      return given.failure;
    }
    return failure instanceof EOFException || given.ended
        ? LayerException.invalid("it is cut short or damaged")
        : LayerException.invalid("it is damaged (%s)".formatted(failure.getMessage()));
  }

  private static InputStream decompress(InputStream layer) throws IOException {
    layer.mark(4);
    String magic = HexFormat.of().formatHex(layer.readNBytes(4));
    layer.reset();
    if (magic.isEmpty()) {
      throw new EOFException();
    }
    if (magic.startsWith("1f8b")) {
      return new BufferedInputStream(new GZIPInputStream(layer, BUFFER_BYTES), BUFFER_BYTES);
    }
    // The second is a skippable frame's, with which parallel compressors begin.
    return magic.matches("28b52ffd|5.2a4d18")
        ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(layer), BUFFER_BYTES)
        : layer;
  }

  private static int readOne(InputStream stream) throws IOException {
    byte[] one = new byte[1];
    return stream.readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  private static final class Given extends InputStream {
    private final InputStream layer;
    private @Nullable IOException failure;
    private boolean ended;

    Given(InputStream layer) {
      this.layer = layer;
    }

    @Override
    public int read() throws IOException {
      return readOne(this);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      try {
        int count = layer.read(bytes, offset, length);
        ended = count < 0;
        return count;
      } catch (IOException e) {
        failure = e;
        throw e;
      }
    }

    /** Gzip looks for a further member only while this is positive. */
    @Override
    public int available() {
      return ended ? 0 : 1;
    }
  }
}
