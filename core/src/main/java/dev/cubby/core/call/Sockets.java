package dev.cubby.core.call;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

/** For the TCP connections between servers and guests. */
public final class Sockets {
  private Sockets() {}

  /** Has it send at once, and fail within half a minute if its peer's machine dies. */
  public static void tune(SocketChannel channel) throws IOException {
    channel
        .setOption(StandardSocketOptions.TCP_NODELAY, true)
        .setOption(StandardSocketOptions.SO_KEEPALIVE, true)
        .setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 10)
        .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 5)
        .setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 3);
  }
}
