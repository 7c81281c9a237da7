package dev.cubby.worker.rpc;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Messages on a socket: a four-byte length, then that many bytes. */
public final class Frames {
  private static final ScheduledThreadPoolExecutor DEADLINES =
      new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().name("deadlines").daemon().factory());

  static {
    DEADLINES.setRemoveOnCancelPolicy(true);
  }

  private Frames() {}

  /** Closes the channel after a time, which fails whatever waits on it, unless cancelled. */
  public static Future<?> closeAfter(Duration time, SocketChannel channel) {
    return DEADLINES.schedule(
        () -> {
          channel.close();
          return null;
        },
        time.toNanos(),
        TimeUnit.NANOSECONDS);
  }

  public static void write(SocketChannel channel, byte[] message) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + message.length);
    frame.putInt(message.length).put(message).flip();
    while (frame.hasRemaining()) {
      channel.write(frame);
    }
  }

  public static byte[] read(SocketChannel channel, int maxBytes) throws IOException {
    int length = ByteBuffer.wrap(readFully(channel, Integer.BYTES)).getInt();
    if (length < 0 || length > maxBytes) {
      throw new IOException("A message is longer than %d bytes".formatted(maxBytes));
    }
    return readFully(channel, length);
  }

  private static byte[] readFully(SocketChannel channel, int length) throws IOException {
    byte[] bytes = new byte[length];
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    while (buffer.hasRemaining()) {
      if (channel.read(buffer) < 0) {
        throw new EOFException("The connection ended before the message did");
      }
    }
    return bytes;
  }
}
