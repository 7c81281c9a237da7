package dev.cubby.core.egress;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.cubby.core.call.Sockets;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The only way out of a sandbox: a socket on which guests pass on DNS queries and TCP connections.
 * Any program in any sandbox can reach it, so nothing that arrives is trusted.
 */
public final class EgressGateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EgressGateway.class);
  private static final int DNS_PORT = 53;
  private static final int BACKLOG = 4096;
  private static final int MAX_CONNECTIONS = 8192;
  private static final Duration ACCEPT_RETRY = Duration.ofMillis(100);

  /**
   * How long a guest has to greet, and how often an open connection's sandbox and rules are
   * checked.
   */
  record Timing(Duration greeting, Duration sandboxCheck) {
    static final Timing STANDARD = new Timing(Duration.ofSeconds(5), Duration.ofSeconds(1));
  }

  private final SocketAddress socket;
  private final EgressLedger ledger;
  private final Timing timing;
  private final HostResolver resolver = new HostResolver();
  private final Lobby lobby = new Lobby();
  private final Quota queryQuota = new Quota(256, 1024);
  private final Quota connectionQuota;
  private final NameService names;
  private final Connections connections;
  private final ServerSocketChannel listener;
  private final ExecutorService threads =
      Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("egress").factory());

  private EgressGateway(
      SocketAddress socket,
      Settings settings,
      List<String> mirrors,
      EgressLedger ledger,
      Switchboard switchboard,
      Customs customs,
      Timing timing) {
    this.socket = socket;
    this.ledger = ledger;
    this.timing = timing;
    EgressPolicy policy = EgressPolicy.of(settings, mirrors);
    Router router = new Router(policy, resolver, UpstreamProxy.of(settings));
    connectionQuota = new Quota(settings.get(Settings.EGRESS_CONNECTIONS), totalConnections());
    // Cubby reads the HTTP of these, which takes far more memory than passing bytes on.
    Quota externals =
        new Quota(128, Math.clamp(settings.get(Settings.SERVER_HEAP) >> 20, 1, MAX_CONNECTIONS));
    names = new NameService(ledger, switchboard, customs, router);
    connections =
        new Connections(ledger, switchboard, customs, router, timing.sandboxCheck(), externals);
    listener = listen(socket);
  }

  /**
   * Starts serving, in place of any socket that an earlier server left.
   *
   * @param mirrors each {@code host:port} that is allowed though it may be private
   * @throws CubbyException {@code INVALID} for a bad egress setting, {@code UNAVAILABLE} if the
   *     socket cannot be made
   */
  public static EgressGateway open(
      SocketAddress socket,
      Settings settings,
      List<String> mirrors,
      EgressLedger ledger,
      Switchboard switchboard,
      Customs customs) {
    return open(socket, settings, mirrors, ledger, switchboard, customs, Timing.STANDARD);
  }

  /** Whether sandboxes reach an address with no exception made for it. */
  public static boolean isPublic(Settings settings, InetAddress address) {
    return EgressPolicy.of(settings, List.of())
            .decide(new Destination(address.getHostAddress(), 1), address, _ -> false)
        instanceof EgressPolicy.Public;
  }

  /** Throws {@code INVALID} for egress settings with which {@link #open} would. */
  public static void check(Settings settings) {
    var _ = EgressPolicy.of(settings, List.of());
    var _ = UpstreamProxy.of(settings);
  }

  static EgressGateway open(
      SocketAddress socket,
      Settings settings,
      List<String> mirrors,
      EgressLedger ledger,
      Switchboard switchboard,
      Customs customs,
      Timing timing) {
    EgressGateway gateway =
        new EgressGateway(socket, settings, mirrors, ledger, switchboard, customs, timing);
    gateway.threads.execute(gateway::acceptAll);
    return gateway;
  }

  /** Ends every connection. Once it returns, the ledger gets no more calls. */
  @Override
  public void close() {
    Wire.close(listener);
    threads.shutdownNow();
    threads.close();
    resolver.close();
    if (socket instanceof UnixDomainSocketAddress file) {
      Wire.close(() -> Files.deleteIfExists(file.getPath()));
    }
  }

  private void acceptAll() {
    try {
      while (listener.isOpen()) {
        try {
          admit(listener.accept());
        } catch (IOException e) {
          if (listener.isOpen()) {
            LOG.warn("The egress gateway cannot take a connection: {}", e.toString());
            Thread.sleep(ACCEPT_RETRY);
          }
        }
      }
    } catch (InterruptedException | RejectedExecutionException e) {
      LOG.debug("The egress gateway is closing", e);
    }
  }

  private void admit(SocketChannel guest) throws InterruptedException {
    try {
      lobby.enter(guest);
      threads.execute(() -> serve(guest));
    } catch (InterruptedException | RejectedExecutionException e) {
      Wire.close(guest);
      throw e;
    }
  }

  private void serve(SocketChannel guest) {
    try (guest) {
      if (socket instanceof InetSocketAddress) {
        Sockets.tune(guest);
      }
      Greeting greeting;
      try (Deadline _ = new Deadline(timing.greeting(), guest)) {
        greeting = Greeting.read(guest, () -> lobby.foundSilent(guest));
      }
      lobby.heard(guest);
      Optional<SandboxId> sandbox = ledger.identify(greeting.token());
      if (sandbox.isPresent()) {
        serve(sandbox.get(), greeting, guest);
      } else if (greeting instanceof Greeting.Tcp) {
        Greeting.answer(guest, false);
      }
    } catch (IOException | InterruptedException e) {
      LOG.debug("A sandbox's connection ended: {}", e.toString());
    } catch (RuntimeException e) {
      if (listener.isOpen()) {
        LOG.warn("A sandbox's connection failed", e);
      }
    } finally {
      lobby.leave(guest);
    }
  }

  private void serve(SandboxId sandbox, Greeting greeting, SocketChannel guest)
      throws IOException, InterruptedException {
    Greeting.Tcp outbound =
        greeting instanceof Greeting.Tcp tcp && tcp.port() != DNS_PORT ? tcp : null;
    Quota quota = outbound == null ? queryQuota : connectionQuota;
    if (!quota.tryTake(sandbox)) {
      if (outbound != null) {
        connections.turnAway(sandbox, outbound, guest);
      }
      return;
    }
    try {
      lobby.leave(guest);
      if (outbound != null) {
        connections.carry(sandbox, outbound, guest);
      } else if (greeting instanceof Greeting.Dns dns) {
        names.answerOne(sandbox, guest, dns.ports());
      } else {
        Greeting.answer(guest, true);
        names.answerAll(sandbox, guest);
      }
    } finally {
      quota.giveBack(sandbox);
    }
  }

  /** Each connection takes two file descriptors, and half of them are left to the server. */
  private static int totalConnections() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
        ? Math.clamp(system.getMaxFileDescriptorCount() / 4, 1, MAX_CONNECTIONS)
        : MAX_CONNECTIONS;
  }

  private static ServerSocketChannel listen(SocketAddress socket) {
    try {
      if (!(socket instanceof UnixDomainSocketAddress file)) {
        return ServerSocketChannel.open().bind(socket, BACKLOG);
      }
      ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      try {
        Files.deleteIfExists(file.getPath());
        listener.bind(file, BACKLOG);
        Files.setPosixFilePermissions(file.getPath(), PosixFilePermissions.fromString("rw-rw-rw-"));
        return listener;
      } catch (IOException e) {
        listener.close();
        throw e;
      }
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The egress gateway cannot listen at %s: %s.".formatted(socket, e.getMessage()),
          "Start the server with cubby up, which makes that folder.",
          e);
    }
  }
}
