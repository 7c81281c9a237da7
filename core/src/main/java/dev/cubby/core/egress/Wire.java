package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whole reads and writes on a blocking channel. None reads further than it was asked to. */
final class Wire {
  private static final Logger LOG = LoggerFactory.getLogger(Wire.class);

  private Wire() {}

  static ByteBuffer read(SocketChannel channel, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      if (channel.read(bytes) < 0) {
        throw new EOFException();
      }
    }
    return bytes.flip();
  }

  /** One line, without its LF or CRLF. */
  static String readLine(SocketChannel channel, int maxLength) throws IOException {
    return readLine(channel, maxLength, () -> {});
  }

  /** The same, and runs {@code beforeWaiting} once if it has to wait. */
  static String readLine(SocketChannel channel, int maxLength, Runnable beforeWaiting)
      throws IOException {
    StringBuilder line = new StringBuilder();
    channel.configureBlocking(false);
    for (byte next; (next = readByte(channel, beforeWaiting)) != '\n'; ) {
      if (line.length() == maxLength) {
        throw new ProtocolException("A line is longer than " + maxLength);
      }
      line.append((char) Byte.toUnsignedInt(next));
    }
    channel.configureBlocking(true);
    return line.toString().stripTrailing();
  }

  private static byte readByte(SocketChannel channel, Runnable beforeWaiting) throws IOException {
    ByteBuffer next = ByteBuffer.allocate(1);
    for (int count; (count = channel.read(next)) < 1; ) {
      if (count < 0) {
        throw new EOFException();
      }
      channel.configureBlocking(true);
      beforeWaiting.run();
    }
    return next.get(0);
  }

  static void write(SocketChannel channel, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  static void write(SocketChannel channel, String text) throws IOException {
    write(channel, UTF_8.encode(text));
  }

  static void close(Closeable channel) {
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("A connection did not close cleanly", e);
    }
  }
}
