package dev.cubby.core.egress;

import java.net.InetAddress;
import java.util.Optional;

/**
 * Where a sandbox wants to connect.
 *
 * @param host the name that it looked up, or else the IPv4 address that it dialled
 */
record Destination(String host, int port) {
  /** Empty if the host is a name. */
  Optional<InetAddress> address() {
    try {
      return Names.parse(host).isPresent()
          ? Optional.empty()
          : Optional.of(InetAddress.ofLiteral(host));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
