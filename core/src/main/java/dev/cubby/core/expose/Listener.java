package dev.cubby.core.expose;

import dev.cubby.core.call.Context;
import dev.cubby.core.egress.Relay;
import dev.cubby.core.sandbox.Rests;
import dev.cubby.core.sandbox.SandboxTable;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.SandboxStatus;
import java.io.Closeable;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the connections of one mapping, and joins each to the port in its sandbox. */
final class Listener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(200);
  private static final Relay RELAY = new Relay(Duration.ofSeconds(1));

  private final Context context;
  private final Rests rests;
  private final Mapping mapping;
  private final ServerSocketChannel socket;
  private final Semaphore ownRoom;
  private final Semaphore sharedRoom;
  private final Thread acceptor = Thread.ofVirtual().name("expose").unstarted(this::accept);
  private final AtomicReference<@Nullable Instant> unreportedTraffic = new AtomicReference<>();

  /**
   * Binds the port; connections wait until {@link #start}.
   *
   * @param sharedRoom has a permit for each further connection that this server may hold
   */
  Listener(Context context, Rests rests, Mapping wish, Semaphore sharedRoom) throws IOException {
    int connections = context.settings().get(Settings.EXPOSE_CONNECTIONS);
    this.context = context;
    this.rests = rests;
    this.socket = bind(wish.endpoint(), connections);
    this.mapping = wish.on(socket.socket().getLocalPort());
    this.ownRoom = new Semaphore(connections);
    this.sharedRoom = sharedRoom;
  }

  /** With the port that it got. */
  Mapping mapping() {
    return mapping;
  }

  void start() {
    acceptor.start();
  }

  /**
   * Keeps the sandbox from resting if bytes have passed since the last call. An open connection
   * alone does not, so the sandbox may have frozen under one.
   */
  void reportTraffic() {
    Instant last = unreportedTraffic.getAndSet(null);
    if (last != null) {
      rests.noteTraffic(mapping.sandbox());
      context
          .store()
          .read(db -> SandboxTable.find(db, mapping.sandbox()))
          .filter(sandbox ->
              sandbox.status() == SandboxStatus.FROZEN && sandbox.statusSince().isBefore(last))
          .ifPresent(
              frozen -> context.background().execute(() -> rests.wakeForTraffic(frozen.id())));
    }
  }

  /** Returns once the port is free. Its connections end within a second. */
  @Override
  public void close() {
    closeQuietly(socket);
    try {
      acceptor.join(); // The kernel keeps the port until the thread that waits on it has let go.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static ServerSocketChannel bind(Endpoint endpoint, int backlog) throws IOException {
    InetAddress address = endpoint.address();
    ServerSocketChannel socket;
    try {
      socket =
          ServerSocketChannel.open(
              address instanceof Inet6Address
                  ? StandardProtocolFamily.INET6
                  : StandardProtocolFamily.INET);
    } catch (UnsupportedOperationException e) {
      throw new IOException("IPv6 is not available", e);
    }
    try {
      return socket.bind(new InetSocketAddress(address, endpoint.port()), backlog);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  private void accept() {
    while (socket.isOpen()) {
      try {
        admit(socket.accept());
      } catch (IOException e) {
        if (socket.isOpen()) { // Out of descriptors, most likely.
          LOG.debug("{} could not take a connection", mapping, e);
          LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
        }
      }
    }
  }

  private void admit(SocketChannel client) {
    if (!ownRoom.tryAcquire()) {
      closeQuietly(client);
    } else if (!sharedRoom.tryAcquire()) {
      ownRoom.release();
      closeQuietly(client);
    } else {
      Thread.startVirtualThread(() -> serve(client));
    }
  }

  private void serve(SocketChannel client) {
    try (client;
        SocketChannel inside =
            rests
                .wakeForTraffic(mapping.sandbox())
                .flatMap(sandbox -> sandbox.guest().dial(mapping.sandboxPort()))
                .orElse(null)) {
      if (inside != null) {
        client.setOption(StandardSocketOptions.TCP_NODELAY, true);
        client.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        RELAY.join(inside, client, socket::isOpen, () -> unreportedTraffic.set(context.now()));
      }
    } catch (IOException | CubbyException e) {
      LOG.debug("A connection to {} failed", mapping, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      sharedRoom.release();
      ownRoom.release();
    }
  }

  private static void closeQuietly(Closeable channel) {
    try {
      channel.close();
    } catch (IOException e) {
      LOG.debug("A socket did not close cleanly", e);
    }
  }
}
