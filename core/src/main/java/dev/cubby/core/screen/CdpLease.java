package dev.cubby.core.screen;

import dev.cubby.core.http.Duplex;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One CDP connection to a sandbox's browser. It is a step, and activity for as long as it is open.
 */
public final class CdpLease implements Duplex {
  private final SocketChannel channel;
  private final InputStream fromBrowser;
  private final String accept;
  private final Runnable onClose;
  private final byte[] buffer = new byte[64 << 10];
  private final AtomicBoolean closed = new AtomicBoolean();

  CdpLease(SocketChannel channel, InputStream fromBrowser, String accept, Runnable onClose) {
    this.channel = channel;
    this.fromBrowser = fromBrowser;
    this.accept = accept;
    this.onClose = onClose;
  }

  /** The value of {@code Sec-WebSocket-Accept} for the caller. */
  public String accept() {
    return accept;
  }

  @Override
  public @Nullable ByteBuffer read() throws IOException {
    int count = fromBrowser.read(buffer);
    return count < 0 ? null : ByteBuffer.wrap(buffer, 0, count);
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  @Override
  public void cut() {
    IOUtils.closeQuietly(channel);
  }

  @Override
  public void close() {
    cut();
    if (!closed.getAndSet(true)) {
      onClose.run();
    }
  }

  boolean isClosed() {
    return closed.get();
  }
}
