package dev.cubby.core.tar;

import dev.cubby.core.call.BulkStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A layer's tar archive, decompressed and charged to an allowance. A failure of the given stream
 * stays what it was, and any other is the layer's. Closing this leaves the given stream open.
 */
public final class LayerStream extends BulkStream {
  private static final int BUFFER_BYTES = 256 << 10;

  private final Given given;
  private final InputStream plain;
  private final Allowance allowance;
  private final OutputStream copy;

  public LayerStream(InputStream layer, Allowance allowance, OutputStream copy) throws IOException {
    this.given = new Given(layer);
    this.allowance = allowance;
    this.copy = copy;
    try {
      this.plain = new BufferedInputStream(Compression.plain(given), BUFFER_BYTES);
      if (!given.begun) {
        throw new EOFException();
      }
    } catch (IOException e) {
      throw blame(e);
    }
  }

  /** Whether it is a compressed nothing, which some builders write for an empty layer. */
  public boolean isEmpty() throws IOException {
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
  public void drain() throws IOException {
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
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count;
    try {
      count = plain.read(bytes, offset, length);
    } catch (IOException e) {
      throw blame(e);
    }
    if (count > 0) {
      allowance.chargeBytes(count);
      copy.write(bytes, offset, count);
    }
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

  private static final class Given extends BulkStream {
    private final InputStream layer;
    private @Nullable IOException failure;
    private boolean begun;
    private boolean ended;

    Given(InputStream layer) {
      this.layer = layer;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      try {
        int count = layer.read(bytes, offset, length);
        begun |= count > 0;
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
