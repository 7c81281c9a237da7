package dev.cubby.core.screen;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One connection to a sandbox's VNC server. */
final class ScreenLink extends ChannelDuplex {
  /** The first byte of a key's and of the pointer's message. */
  private static final Set<Integer> INPUT = Set.of(4, 5, 255);

  private final @Nullable WatchingOnly filter;
  private final ByteBuffer buffer = ByteBuffer.allocate(32 << 10);
  private final AtomicBoolean used = new AtomicBoolean();

  ScreenLink(SocketChannel channel, boolean control, Runnable onClose) {
    super(channel, onClose);
    this.filter = control ? null : new WatchingOnly();
  }

  @Override
  public @Nullable ByteBuffer read() throws IOException {
    return channel.read(buffer.clear()) < 0 ? null : buffer.flip();
  }

  @Override
  public void write(ByteBuffer sent) throws IOException {
    ByteBuffer bytes = filter == null ? sent : filter.filter(sent);
    if (filter == null
        && bytes.hasRemaining()
        && INPUT.contains(Byte.toUnsignedInt(bytes.get(bytes.position())))) {
      used.set(true); // Clients send each event by itself, and missing one costs nothing.
    }
    super.write(bytes);
  }

  /** Whether the mouse or keyboard has been used since this was last asked. */
  boolean takeUse() {
    return used.getAndSet(false);
  }
}
