package dev.cubby.core.call;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A stream to read, from a source that can only write. It needs no thread and holds one piece. */
public abstract class PieceStream extends InputStream {
  private final ByteArrayOutputStream next = new ByteArrayOutputStream();
  private ByteBuffer current = ByteBuffer.allocate(0);
  private boolean more = true;

  /** Writes a bounded piece, or nothing, to {@link #pieces}; returns whether to be called again. */
  protected abstract boolean produce() throws IOException;

  protected final ByteArrayOutputStream pieces() {
    return next;
  }

  /** Produces until there are bytes to read, and returns false if none will come. */
  protected final boolean fill() throws IOException {
    while (more && !current.hasRemaining()) {
      more = produce();
      current = ByteBuffer.wrap(next.toByteArray());
      next.reset();
    }
    return current.hasRemaining();
  }

  @Override
  public final int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(current.get()) : -1;
  }

  @Override
  public final int read(byte[] bytes, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, current.remaining());
    current.get(bytes, offset, count);
    return count;
  }
}
