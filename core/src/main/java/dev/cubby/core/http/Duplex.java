package dev.cubby.core.http;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A connection after an upgrade, whose bytes pass unread. One thread may read while another writes.
 */
public interface Duplex extends AutoCloseable {
  /** The next piece, valid until the next call; null at the end. */
  @Nullable ByteBuffer read() throws IOException;

  void write(ByteBuffer bytes) throws IOException;

  /** Ends it from any thread: whatever waits on it then fails. */
  void cut();

  /** Gives back all that it holds. Safe to repeat. */
  @Override
  void close();
}
