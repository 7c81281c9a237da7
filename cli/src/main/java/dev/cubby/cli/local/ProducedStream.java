package dev.cubby.cli.local;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import org.jspecify.annotations.Nullable;

/** What a producer writes on its own thread. Its failure comes in place of the stream's end. */
public final class ProducedStream extends InputStream {
  public interface Producer {
    void writeTo(OutputStream target) throws IOException;
  }

  private final InputStream source;
  private volatile boolean closed;
  private volatile @Nullable IOException failure;

  public ProducedStream(Producer producer) throws IOException {
    Pipe pipe = Pipe.open();
    source = Channels.newInputStream(pipe.source());
    Thread.ofPlatform().daemon().name("producer").start(() -> produce(producer, pipe.sink()));
  }

  public void throwIfFailed() throws IOException {
    IOException cause = failure;
    if (cause != null) {
      throw cause;
    }
  }

  @Override
  public int read() throws IOException {
    return checked(source.read());
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    return checked(source.read(buffer, offset, length));
  }

  @Override
  public void close() throws IOException {
    closed = true;
    source.close();
  }

  private int checked(int result) throws IOException {
    if (result < 0) {
      throwIfFailed();
    }
    return result;
  }

  private void produce(Producer producer, Pipe.SinkChannel sink) {
    try (sink) {
      try {
        producer.writeTo(Channels.newOutputStream(sink));
      } catch (IOException | RuntimeException e) {
        fail(e);
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  private void fail(Exception cause) {
    // Once the reader has left, a failure to write is only the echo of that.
    if (!closed) {
      failure = cause instanceof IOException io ? io : new IOException(cause);
    }
  }
}
