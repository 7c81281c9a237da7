package dev.cubby.core.screen;

import dev.cubby.core.http.Duplex;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.IOUtils;

/** A connection into a sandbox, which reports its first close. */
abstract class ChannelDuplex implements Duplex {
  final SocketChannel channel;
  private final Runnable onClose;
  private final AtomicBoolean closed = new AtomicBoolean();

  ChannelDuplex(SocketChannel channel, Runnable onClose) {
    this.channel = channel;
    this.onClose = onClose;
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
