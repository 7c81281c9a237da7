package dev.cubby.worker.rpc;

import dev.cubby.core.runtime.Machine;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.backup.Backups;
import dev.cubby.worker.linux.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jdk.net.ExtendedSocketOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the worker's socket to root and the server: one call on each connection. */
public final class CallServer implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(CallServer.class);
  private static final int MAX_CALL_BYTES = 1 << 20;
  private static final int MAX_CALLS_AT_ONCE = 512;
  private static final int BACKLOG = 4096;
  private static final Duration TRANSFER_DEADLINE = Duration.ofSeconds(10);
  private static final Duration DRAIN_DEADLINE = Duration.ofSeconds(5);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(100);

  private final Path socket;
  private final ServerSocketChannel listener;
  private final Set<UserPrincipal> callers;
  private final Dispatcher dispatcher;
  private final Semaphore room = new Semaphore(MAX_CALLS_AT_ONCE);

  // Calls wait in native code, where a virtual thread would hold on to its carrier.
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("call").daemon().factory());

  private CallServer(Installation installation, Machine machine, Backups backups)
      throws IOException {
    this.socket = installation.workerSocket();
    this.dispatcher = new Dispatcher(machine);
    dispatcher.offer(Backups.class, backups);
    UserPrincipalLookupService users = socket.getFileSystem().getUserPrincipalLookupService();
    this.callers =
        Set.of(
            users.lookupPrincipalByName("0"),
            users.lookupPrincipalByName(Integer.toString(installation.serverId())));
    this.listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
  }

  /** Replaces any socket that an earlier worker left. */
  public static CallServer start(Installation installation, Machine machine, Backups backups)
      throws IOException {
    CallServer server = new CallServer(installation, machine, backups);
    try {
      Files.deleteIfExists(server.socket);
      server.listener.bind(UnixDomainSocketAddress.of(server.socket), BACKLOG);
      Folders.setOwner(server.socket, 0, installation.serverId());
      Folders.setMode(server.socket, 0660);
    } catch (IOException e) {
      server.close();
      throw e;
    }
    server.threads.execute(server::accept);
    return server;
  }

  /** Gives calls in progress a few seconds to finish. */
  @Override
  public void close() throws IOException {
    listener.close();
    Files.deleteIfExists(socket);
    try {
      if (!room.tryAcquire(MAX_CALLS_AT_ONCE, DRAIN_DEADLINE.toNanos(), TimeUnit.NANOSECONDS)) {
        LOG.warn("The worker is stopping with calls in progress.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    threads.shutdown();
  }

  private void accept() {
    while (listener.isOpen()) {
      room.acquireUninterruptibly();
      try {
        SocketChannel channel = listener.accept();
        threads.execute(() -> serve(channel));
      } catch (IOException e) {
        room.release();
        if (listener.isOpen()) {
          LOG.warn("Could not accept a call.", e);
          LockSupport.parkNanos(PAUSE_AFTER_FAILURE.toNanos());
        }
      }
    }
  }

  private void serve(SocketChannel channel) {
    try (channel) {
      UserPrincipal caller = channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
      if (!callers.contains(caller)) {
        LOG.warn("Refused a call from the user {}.", caller);
        return;
      }
      Future<?> timer = Frames.closeAfter(TRANSFER_DEADLINE, channel);
      byte[] call = Frames.read(channel, MAX_CALL_BYTES);
      timer.cancel(false);
      byte[] reply = Json.MAPPER.writeValueAsBytes(dispatcher.answer(call, channel));
      timer = Frames.closeAfter(TRANSFER_DEADLINE, channel);
      Frames.write(channel, reply);
      timer.cancel(false);
    } catch (IOException e) {
      LOG.debug("A caller left or stalled.", e);
    } finally {
      room.release();
    }
  }
}
