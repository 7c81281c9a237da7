package dev.cubby.core.egress;

import dev.cubby.core.egress.EgressPolicy.Excepted;
import dev.cubby.core.egress.EgressPolicy.Public;
import dev.cubby.core.egress.EgressPolicy.Refused;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the way to a destination. A name is resolved once, and what was judged is what is dialled.
 */
final class Router {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_ADDRESSES = 4;

  sealed interface Route {}

  sealed interface Open extends Route {
    List<InetAddress> addresses();
  }

  record Direct(List<InetAddress> addresses) implements Open {}

  /** The addresses are those that this machine knows for the name; the proxy finds its own. */
  record Proxied(UpstreamProxy proxy, List<InetAddress> addresses) implements Open {}

  /** With the reason and the next step, for whoever is in the sandbox. */
  record Closed(String explanation) implements Route {}

  private final EgressPolicy policy;
  private final HostResolver resolver;
  private final Optional<UpstreamProxy> proxy;

  Router(EgressPolicy policy, HostResolver resolver, Optional<UpstreamProxy> proxy) {
    this.policy = policy;
    this.resolver = resolver;
    this.proxy = proxy;
  }

  /** This router, with further exceptions. */
  Router granting(List<Address> addresses) {
    return new Router(policy.with(addresses), resolver, proxy);
  }

  /** Whether a sandbox's lookup of this name should succeed. */
  boolean exists(SandboxId sandbox, String name) throws TimeoutException, InterruptedException {
    return proxyFor(name).isPresent() || !resolver.resolve(sandbox, name).isEmpty();
  }

  Route toName(SandboxId sandbox, Destination destination) throws InterruptedException {
    List<InetAddress> addresses;
    try {
      addresses = resolver.resolve(sandbox, destination.host());
    } catch (TimeoutException e) {
      addresses = List.of();
    }
    if (!addresses.isEmpty()) {
      return toAddresses(destination, addresses);
    }
    return proxyFor(destination.host())
        .<Route>map(upstream -> new Proxied(upstream, List.of()))
        .orElse(new Closed("that name has no address now. Check the name, and try again."));
  }

  Route toAddresses(Destination destination, List<InetAddress> addresses) {
    List<InetAddress> direct = new ArrayList<>();
    String refusedKind = null;
    for (InetAddress address : addresses) {
      switch (policy.decide(destination, address, Router::isOwn)) {
        case Public() when proxy.isPresent() -> {}
        case Public(), Excepted() -> direct.add(address);
        case Refused(String kind) -> refusedKind = kind;
      }
    }
    if (!direct.isEmpty()) {
      return new Direct(direct);
    }
    // The proxy chooses among a name's addresses itself, so it gets no name with a refused one.
    if (refusedKind == null) {
      return new Proxied(proxy.orElseThrow(), addresses);
    }
    return new Closed(
        "that is %s. The owner can allow it by adding %s to the setting %s."
            .formatted(refusedKind, destination, Settings.EGRESS_ALLOW.key()));
  }

  SocketChannel dial(SandboxId sandbox, Destination destination, Open route)
      throws IOException, InterruptedException {
    return switch (route) {
      case Direct(List<InetAddress> addresses) -> connect(addresses, destination.port());
      case Proxied(UpstreamProxy through, _) -> tunnel(sandbox, through, destination);
    };
  }

  private SocketChannel tunnel(SandboxId sandbox, UpstreamProxy through, Destination destination)
      throws IOException, InterruptedException {
    SocketChannel channel = null;
    try {
      channel = connect(resolver.resolve(sandbox, through.host()), through.port());
      through.openTunnel(channel, destination);
      return channel;
    } catch (IOException | TimeoutException e) {
      if (channel != null) {
        channel.close();
      }
      LOG.warn("The proxy {} did not connect to {}: {}", through.host(), destination, e.toString());
      throw new IOException(e);
    }
  }

  private static SocketChannel connect(List<InetAddress> addresses, int port) throws IOException {
    IOException failure = new ConnectException("No address");
    for (InetAddress address : addresses.stream().limit(MAX_ADDRESSES).toList()) {
      SocketChannel channel = SocketChannel.open();
      try (Deadline _ = new Deadline(CONNECT_TIMEOUT, channel)) {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        channel.connect(new InetSocketAddress(address, port));
        return channel;
      } catch (IOException | UnsupportedAddressTypeException e) {
        channel.close();
        failure = new IOException("No connection to " + address, e);
      }
    }
    throw failure;
  }

  private Optional<UpstreamProxy> proxyFor(String name) {
    return proxy.filter(upstream -> upstream.mayKnow(name));
  }

  private static boolean isOwn(InetAddress address) {
    try {
      return NetworkInterface.getByInetAddress(address) != null;
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }
}
