package dev.cubby.worker.rpc;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Messages on a socket: a four-byte length, then that many bytes. A stream is a run of messages
 * that ends with an empty one, so one that is cut short never passes for whole.
 */
public final class Frames {
  private static final int CHUNK_BYTES = 256 << 10;
  private static final ScheduledThreadPoolExecutor DEADLINES =
      new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().name("deadlines").daemon().factory());

  static {
    DEADLINES.setRemoveOnCancelPolicy(true);
  }

  private Frames() {}

  /** Closes the channel after a time, which fails whatever waits on it, unless cancelled. */
  static Future<?> closeAfter(Duration time, SocketChannel channel) {
    return DEADLINES.schedule(
        () -> {
          channel.close();
          return null;
        },
        time.toNanos(),
        TimeUnit.NANOSECONDS);
  }

  public static void write(SocketChannel channel, byte[] message) throws IOException {
    write(channel, message, 0, message.length);
  }

  public static byte[] read(SocketChannel channel, int maxBytes) throws IOException {
    int length = ByteBuffer.wrap(readFully(channel, Integer.BYTES)).getInt();
    if (length < 0 || length > maxBytes) {
      throw new IOException("A message is longer than %d bytes".formatted(maxBytes));
    }
    return readFully(channel, length);
  }

  /** Closing the stream sends its end, once, and leaves the channel open. */
  static OutputStream sending(SocketChannel channel) {
    OutputStream chunks =
        new OutputStream() {
          private boolean ended;

          @Override
          public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int done = 0; done < length; done += CHUNK_BYTES) {
              Frames.write(channel, bytes, offset + done, Math.min(CHUNK_BYTES, length - done));
            }
          }

          @Override
          public void close() throws IOException {
            if (!ended) {
              ended = true;
              Frames.write(channel, new byte[0]);
            }
          }
        };
    return new BufferedOutputStream(chunks, CHUNK_BYTES);
  }

  /** Closing the stream leaves the channel open. */
  static InputStream receiving(SocketChannel channel) {
    return new InputStream() {
      private ByteBuffer chunk = ByteBuffer.allocate(0);
      private boolean ended;

      @Override
      public int read() throws IOException {
        return fill() ? Byte.toUnsignedInt(chunk.get()) : -1;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length > 0 && !fill()) {
          return -1;
        }
        int count = Math.min(length, chunk.remaining());
        chunk.get(bytes, offset, count);
        return count;
      }

      private boolean fill() throws IOException {
        if (!chunk.hasRemaining() && !ended) {
          chunk = ByteBuffer.wrap(Frames.read(channel, CHUNK_BYTES));
          ended = !chunk.hasRemaining();
        }
        return !ended;
      }
    };
  }

  private static void write(SocketChannel channel, byte[] bytes, int offset, int length)
      throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + length);
    frame.putInt(length).put(bytes, offset, length).flip();
    while (frame.hasRemaining()) {
      channel.write(frame);
    }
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
