package dev.cubby.core.egress;

import dev.cubby.core.id.SandboxId;
import dev.cubby.core.settings.Settings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;

/** The gateway's rules, for the connections that the server itself makes on a caller's word. */
public final class Outbound {
  private static final List<String> EVERYWHERE = List.of("0.0.0.0/0", "[::/0]");

  /** How to reach a destination. */
  public sealed interface Way {}

  /** Dial one of these, and look nothing up again. */
  public record Direct(List<InetAddress> addresses) implements Way {
    public boolean isPrivate() {
      return addresses.stream().allMatch(each -> AddressRanges.whyNotPublic(each).isPresent());
    }

    public boolean isLoopback() {
      return addresses.stream().allMatch(InetAddress::isLoopbackAddress);
    }
  }

  /** Through this HTTP proxy. */
  public record Proxied(String host, int port) implements Way {}

  /** Not at all, since it is this kind of address, such as "a private address". */
  public record Closed(String kind) implements Way {}

  private final HostResolver resolver = new HostResolver();
  private final Optional<UpstreamProxy> proxy;
  private final Router guarded;
  private final Router unguarded;

  /** The server's lookups together get the share of one sandbox. */
  private final SandboxId share = SandboxId.random();

  /** Each of {@code mirrors} is a {@code host:port}. */
  public Outbound(Settings settings, List<String> mirrors) {
    proxy = UpstreamProxy.of(settings);
    guarded = new Router(EgressPolicy.of(settings, mirrors), resolver, proxy);
    unguarded = new Router(new EgressPolicy(EVERYWHERE, List.of()), resolver, proxy);
  }

  /**
   * Looks a host up, and judges its addresses. It dials nothing.
   *
   * @param trusted whether the owner vouches for it, so that any address will do
   * @throws UnknownHostException if it has no address
   */
  public Way to(String host, int port, boolean trusted) throws IOException {
    Optional<String> name = Names.parse(host);
    List<InetAddress> addresses = resolve(name.orElse(host));
    if (addresses.isEmpty()) {
      return proxy
          .filter(upstream -> name.filter(upstream::mayKnow).isPresent())
          .map(Outbound::through)
          .orElseThrow(() -> new UnknownHostException(host));
    }
    Destination destination = new Destination(name.orElse(host), port);
    return switch ((trusted ? unguarded : guarded).toAddresses(destination, addresses)) {
      case Router.Direct(List<InetAddress> allowed) -> new Direct(allowed);
      case Router.Proxied(UpstreamProxy upstream, _) -> through(upstream);
      case Router.Closed _ ->
          new Closed(
              addresses.stream()
                  .flatMap(address -> AddressRanges.whyNotPublic(address).stream())
                  .findFirst()
                  .orElse("an address of Cubby's own machine"));
    };
  }

  /** Opens a connection to an address that the owner vouches for, and closes it again. */
  public void probe(Address address) throws IOException, InterruptedException {
    Destination destination = new Destination(address.host(), address.port());
    switch (unguarded.toName(share, destination)) {
      case Router.Open route -> unguarded.dial(share, destination, route).close();
      case Router.Closed _ -> throw new UnknownHostException(address.host());
    }
  }

  private List<InetAddress> resolve(String host) throws InterruptedIOException {
    try {
      return resolver.resolve(share, host);
    } catch (TimeoutException e) {
      return List.of();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static Way through(UpstreamProxy proxy) {
    return new Proxied(proxy.host(), proxy.port());
  }
}
