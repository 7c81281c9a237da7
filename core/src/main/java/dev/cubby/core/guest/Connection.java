package dev.cubby.core.guest;

import dev.cubby.core.call.Sockets;
import dev.cubby.core.guest.Failures.Subject;
import dev.cubby.sdk.CubbyException;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One request to a guest, and the frames that follow it. Used by one thread; only {@link #close}
 * may come from another. Every failure is a {@link CubbyException}.
 */
final class Connection implements AutoCloseable {
  private static final int CONNECT_MILLIS = 5000;
  private static final int READ_AHEAD_BYTES = 16 << 10;
  private static final int SEND_AHEAD_BYTES = 1 << 20;

  /** Unix socket channels have no timeouts, so a late one is closed under its reader. */
  private static final ScheduledExecutorService WATCHDOG = watchdog();

  private final SocketChannel channel;
  private final Duration patience;
  private final Subject subject;
  private final ByteBuffer readAhead;
  private byte[] content = {};
  private volatile boolean late;

  private Connection(SocketChannel channel, Duration patience, Subject subject, int readAhead) {
    this.channel = channel;
    this.patience = patience;
    this.subject = subject;
    this.readAhead = ByteBuffer.allocate(readAhead).limit(0);
  }

  /** Connects to one guest. {@code patience} bounds the passage of each frame. */
  record Opener(GuestAddress address, Duration patience) {
    Connection open(Message request, Subject subject) {
      return open(request, subject, READ_AHEAD_BYTES);
    }

    /** For a connection whose channel will be handed on, and so must not be read ahead. */
    Connection openUnbuffered(Message request) {
      return open(request, Subject.NONE, 0);
    }

    private Connection open(Message request, Subject subject, int readAhead) {
      Connection connection;
      try {
        SocketChannel channel =
            address.isOnNetwork()
                ? SocketChannel.open()
                : SocketChannel.open(StandardProtocolFamily.UNIX);
        connection = new Connection(channel, patience, subject, readAhead);
      } catch (IOException e) {
        throw Failures.unanswered("the server could not open a socket", e);
      }
      return connection.closingOnFailure(
          () -> connection.within(patience, () -> connection.begin(address, request)));
    }
  }

  private Connection begin(GuestAddress address, Message request) {
    ByteBuffer version = ByteBuffer.wrap(new byte[] {Protocol.VERSION});
    try {
      if (!address.isOnNetwork()) {
        channel.connect(UnixDomainSocketAddress.of(address.socket()));
        return write(version, request.encode());
      }
      Sockets.tune(channel);
      channel
          .socket()
          .connect(
              new InetSocketAddress(InetAddress.ofLiteral(address.socket()), PodGuest.PORT),
              (int) Math.min(patience.toMillis(), CONNECT_MILLIS));
    } catch (IOException e) {
      throw failure("it could not be reached", e);
    }
    Message enter = new Message(Protocol.ENTER).text("The token", address.token());
    return write(version, enter.encode(), request.encode());
  }

  /** Unlike TCP's, a Unix socket's buffer does not grow, and the usual one stalls an upload. */
  void widen() {
    try {
      if (channel.getRemoteAddress() instanceof UnixDomainSocketAddress) {
        channel.setOption(StandardSocketOptions.SO_SNDBUF, SEND_AHEAD_BYTES);
      }
    } catch (IOException e) {
      throw failure("the connection ended", e);
    }
  }

  void send(Message message) {
    send(message.encode());
  }

  void send(ByteBuffer frame) {
    within(patience, () -> write(frame));
  }

  /** The next frame, which is due now. A refusal is thrown. */
  Frame receive() {
    return receive(patience);
  }

  Frame receive(Duration limit) {
    return within(limit, this::read);
  }

  /** The frames before the next END, each received when the loop asks for it. */
  Iterable<Frame> receiveUntilEnd() {
    return () ->
        Stream.generate(this::receive).takeWhile(frame -> frame.type() != Protocol.END).iterator();
  }

  /**
   * Copies the content of the frames before the next END, and returns its length. They share one
   * array, since a new one for each would cost more than the copy.
   */
  long receiveContent(long maxBytes, OutputStream target) throws IOException {
    long received = 0;
    for (int count; (count = within(patience, this::readContent)) > 0; ) {
      received += count;
      Failures.require(received <= maxBytes, "it sent more of a file than was asked for");
      target.write(content, 0, count);
    }
    return received;
  }

  /** Waits as long as it takes for a frame to begin; the rest of it is then due. */
  Frame await() {
    try {
      if (!readAhead.hasRemaining()) {
        refill();
      }
    } catch (IOException e) {
      throw failure("the connection ended", e);
    }
    return receive();
  }

  boolean hasBuffered() {
    if (!readAhead.hasRemaining()) {
      try {
        channel.configureBlocking(false);
        refill();
        channel.configureBlocking(true);
      } catch (IOException e) {
        // The caller stores what it has, and learns of this from its next read.
        close();
      }
    }
    return readAhead.hasRemaining();
  }

  /** Says that nothing more will come, and waits until the guest has finished and hung up. */
  void awaitHangUp() {
    within(
        patience,
        () -> {
          try {
            channel.shutdownOutput();
            return channel.read(ByteBuffer.allocate(1));
          } catch (IOException e) {
            throw failure("the connection ended", e);
          }
        });
  }

  /** Puts one deadline on a run of frames, which a guest could otherwise send drop by drop. */
  <T> T within(Duration limit, Supplier<T> exchange) {
    Future<?> alarm = WATCHDOG.schedule(this::giveUp, limit.toMillis(), TimeUnit.MILLISECONDS);
    try {
      return exchange.get();
    } finally {
      alarm.cancel(false);
    }
  }

  /** For an exchange whose result keeps the connection open. */
  <T> T closingOnFailure(Supplier<T> exchange) {
    try {
      return exchange.get();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  SocketChannel channel() {
    return channel;
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException _) {
      // The descriptor is released all the same, and nothing is waiting to be flushed.
    }
  }

  private void giveUp() {
    late = true;
    close();
  }

  private Connection write(ByteBuffer... buffers) {
    try {
      while (buffers[buffers.length - 1].hasRemaining()) {
        channel.write(buffers);
      }
      return this;
    } catch (IOException e) {
      // A guest that refuses half-way hangs up, and its reason is waiting to be read.
      if (channel.isOpen()) {
        read();
      }
      throw failure("the connection ended", e);
    }
  }

  private record Header(int type, int length) {}

  private Frame read() {
    Header header = readHeader();
    return new Frame(header.type(), readFully(new byte[header.length()], header.length()));
  }

  /** Returns how much of {@link #content} it filled, which is nothing at the END. */
  private int readContent() {
    Header header = readHeader();
    content = content.length < header.length() ? new byte[header.length()] : content;
    readFully(content, header.length());
    if (header.type() == Protocol.END) {
      return 0;
    }
    Failures.require(header.type() == Protocol.DATA, "a frame came in place of content");
    Failures.require(header.length() > 0, "a frame had no content");
    return header.length();
  }

  private Header readHeader() {
    ByteBuffer bytes =
        ByteBuffer.wrap(readFully(new byte[Protocol.HEADER_BYTES], Protocol.HEADER_BYTES));
    int type = Byte.toUnsignedInt(bytes.get());
    int length = bytes.getInt();
    Failures.require(length >= 0 && length <= Protocol.MAX_REPLY_BYTES, "a frame was too long");
    if (type == Protocol.REFUSED) {
      throw Failures.refusal(new Frame(type, readFully(new byte[length], length)), subject);
    }
    return new Header(type, length);
  }

  private byte[] readFully(byte[] bytes, int length) {
    try {
      fill(bytes, length);
      return bytes;
    } catch (IOException e) {
      throw failure("the connection ended", e);
    }
  }

  private void fill(byte[] bytes, int length) throws IOException {
    int filled = 0;
    while (filled < length) {
      int missing = length - filled;
      if (readAhead.hasRemaining()) {
        int count = Math.min(missing, readAhead.remaining());
        readAhead.get(bytes, filled, count);
        filled += count;
      } else if (missing < readAhead.capacity()) {
        refill();
      } else {
        filled += readInto(ByteBuffer.wrap(bytes, filled, missing));
      }
    }
  }

  private void refill() throws IOException {
    try {
      readInto(readAhead.clear());
    } finally {
      readAhead.flip();
    }
  }

  private int readInto(ByteBuffer target) throws IOException {
    int count = channel.read(target);
    if (count < 0) {
      throw new EOFException();
    }
    return count;
  }

  private CubbyException failure(String why, IOException cause) {
    return Failures.unanswered(late ? "it took too long" : why, cause);
  }

  private static ScheduledExecutorService watchdog() {
    var executor =
        new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("guest-watchdog").daemon().factory());
    executor.setRemoveOnCancelPolicy(true);
    // The thread is woken for each task that becomes the earliest. With this one, no alarm does.
    var _ = executor.scheduleWithFixedDelay(() -> {}, 1, 1, TimeUnit.SECONDS);
    return executor;
  }
}
