package dev.cubby.core.screen;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * One CDP connection to a sandbox's browser. It is a step, and activity for as long as it is open.
 */
public final class CdpLease extends ChannelDuplex {
  private final InputStream fromBrowser;
  private final String accept;
  private final byte[] buffer = new byte[64 << 10];

  CdpLease(SocketChannel channel, InputStream fromBrowser, String accept, Runnable onClose) {
    super(channel, onClose);
    this.fromBrowser = fromBrowser;
    this.accept = accept;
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
}
