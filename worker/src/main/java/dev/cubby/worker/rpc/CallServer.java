package dev.cubby.worker.rpc;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Json;
import dev.cubby.sdk.Problem;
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
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;

/** Serves the worker's socket to root and the server: one call on each connection. */
public final class CallServer implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(CallServer.class);
  private static final int MAX_CALL_BYTES = 16 << 10;
  private static final int MAX_CALLS_AT_ONCE = 512;
  private static final int BACKLOG = 4096;
  private static final Duration TRANSFER_DEADLINE = Duration.ofSeconds(10);
  private static final Duration DRAIN_DEADLINE = Duration.ofSeconds(5);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(100);
  private static final ObjectReader CALLS =
      Json.MAPPER
          .readerFor(Call.class)
          .with(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final Path socket;
  private final ServerSocketChannel listener;
  private final Set<UserPrincipal> callers;
  private final Services services;
  private final Semaphore room = new Semaphore(MAX_CALLS_AT_ONCE);

  // Calls wait in native code, where a virtual thread would hold on to its carrier.
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("call").daemon().factory());

  private CallServer(Installation installation, Services services) throws IOException {
    this.socket = installation.workerSocket();
    this.services = services;
    UserPrincipalLookupService users = socket.getFileSystem().getUserPrincipalLookupService();
    this.callers =
        Set.of(
            users.lookupPrincipalByName("0"),
            users.lookupPrincipalByName(Integer.toString(installation.serverId())));
    this.listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
  }

  /** Replaces any socket that an earlier worker left. */
  public static CallServer start(Installation installation, Services services) throws IOException {
    CallServer server = new CallServer(installation, services);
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
      byte[] reply = Json.MAPPER.writeValueAsBytes(reply(call));
      timer = Frames.closeAfter(TRANSFER_DEADLINE, channel);
      Frames.write(channel, reply);
      timer.cancel(false);
    } catch (IOException e) {
      LOG.debug("A caller left or stalled.", e);
    } finally {
      room.release();
    }
  }

  private Reply reply(byte[] message) {
    Call call;
    try {
      call = CALLS.readValue(message);
    } catch (JacksonException | CubbyException e) {
      call = null;
    }
    if (call == null) {
      return refusal(
          ErrorCode.INVALID,
          "The worker did not understand the call.",
          "Restart Cubby with `./cubby up`, so that its server and worker are of one version.");
    }
    try {
      return new Reply(
          services.answer(call).<JsonNode>map(Json.MAPPER::valueToTree).orElse(null), null);
    } catch (CubbyException e) {
      return new Reply(null, e.problem());
    } catch (RuntimeException e) {
      LOG.error("Could not answer {}.", call, e);
      return refusal(
          ErrorCode.INTERNAL,
          "Cubby's worker failed.",
          "Retry. If it fails again, run `cubby doctor`; Cubby's log has the cause.");
    }
  }

  private static Reply refusal(ErrorCode code, String message, String next) {
    return new Reply(null, new Problem(code, message, next));
  }
}
