package dev.cubby.core.egress;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Copies bytes both ways between two connections. An idle one holds only small buffers; a busy one
 * borrows a large one from a bounded pool, or goes on more slowly without.
 */
public final class Relay {
  private static final int SMALL_BYTES = 4 << 10;
  private static final int LARGE_BYTES = 512 << 10;
  private static final int LARGE_BUFFERS = 64;

  private static final int WIDE_BYTES = 1 << 20;
  private static final Semaphore UNWIDENED = new Semaphore(64);
  private static final Semaphore UNBORROWED = new Semaphore(LARGE_BUFFERS);
  private static final Queue<ByteBuffer> SPARE = new ArrayBlockingQueue<>(LARGE_BUFFERS);
  private final Duration checkInterval;

  public Relay(Duration checkInterval) {
    this.checkInterval = checkInterval;
  }

  /**
   * Returns when both directions have ended, or either has failed. The caller closes both.
   *
   * @param wanted asked at intervals; without it a server that neither reads nor closes would keep
   *     its connection after the sandbox has gone
   * @param onTraffic told whenever bytes come, so it must be quick
   */
  public void join(
      SocketChannel guest, SocketChannel server, BooleanSupplier wanted, Runnable onTraffic)
      throws InterruptedException {
    List<Thread> directions =
        List.of(
            Thread.startVirtualThread(() -> copy(guest, server, onTraffic)),
            Thread.startVirtualThread(() -> copy(server, guest, onTraffic)));
    for (Thread direction : directions) {
      while (!direction.join(checkInterval)) {
        if (!wanted.getAsBoolean()) {
          return;
        }
      }
    }
  }

  private static void copy(SocketChannel from, SocketChannel to, Runnable onTraffic) {
    ByteBuffer small = ByteBuffer.allocate(SMALL_BYTES);
    boolean wide = false;
    try {
      for (int count; (count = from.read(small.clear())) >= 0; ) {
        onTraffic.run();
        // Unlike TCP, a Unix socket never widens its own buffer, which holds less than one large
        // read.
        if (!wide && count == SMALL_BYTES && isUnix(to) && UNWIDENED.tryAcquire()) {
          wide = true;
          to.setOption(StandardSocketOptions.SO_SNDBUF, WIDE_BYTES);
        }
        if (!deliver(small, to) || (count == SMALL_BYTES && !copyBurst(from, to))) {
          // What the peer sent before it stopped reading, such as an error page, must still arrive.
          from.shutdownInput();
          return;
        }
      }
      to.shutdownOutput();
    } catch (IOException e) {
      Wire.close(from);
      Wire.close(to);
    } finally {
      if (wide) {
        UNWIDENED.release();
      }
    }
  }

  private static boolean isUnix(SocketChannel channel) throws IOException {
    return channel.getLocalAddress() instanceof UnixDomainSocketAddress;
  }

  /** Copies for as long as reads fill a large buffer, and tells whether all was delivered. */
  private static boolean copyBurst(SocketChannel from, SocketChannel to) throws IOException {
    if (!UNBORROWED.tryAcquire()) {
      return true;
    }
    ByteBuffer large =
        Objects.requireNonNullElseGet(SPARE.poll(), () -> ByteBuffer.allocateDirect(LARGE_BYTES));
    try {
      int count;
      do {
        count = from.read(large.clear());
        if (!deliver(large, to)) {
          return false;
        }
      } while (count == LARGE_BYTES);
      return true;
    } finally {
      SPARE.add(large);
      UNBORROWED.release();
    }
  }

  private static boolean deliver(ByteBuffer filled, SocketChannel to) {
    try {
      Wire.write(to, filled.flip());
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
