package dev.cubby.core.link;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;

/** The address at which others on the network most likely reach this machine. */
final class NetworkAddress {
  /** Interfaces that lead to containers and virtual machines, and not to a phone. */
  private static final Pattern INNER = Pattern.compile("docker|br-|virbr|veth|cni|podman|lx[cd]");

  /** Found once, so that all of a server's URLs agree. */
  static final Optional<InetAddress> OWN = find();

  private NetworkAddress() {}

  private static Optional<InetAddress> find() {
    try {
      return NetworkInterface.networkInterfaces()
          .filter(each -> !INNER.matcher(each.getName()).lookingAt())
          .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
          .flatMap(NetworkInterface::inetAddresses)
          .filter(address ->
              address instanceof Inet4Address
                  && !address.isLoopbackAddress()
                  && !address.isLinkLocalAddress())
          .findFirst();
    } catch (SocketException _) {
      return Optional.empty();
    }
  }
}
