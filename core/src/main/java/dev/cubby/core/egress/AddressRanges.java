package dev.cubby.core.egress;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import inet.ipaddr.ipv4.IPv4Address;
import inet.ipaddr.ipv6.IPv6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which addresses are not on the public internet, after IANA's special-purpose registries. */
final class AddressRanges {
  private record Special(String description, List<IPAddress> ranges) {}

  private static final String RESERVED = "a reserved address";
  private static final List<Special> SPECIAL =
      List.of(
          special("a loopback address", "127.0.0.0/8", "::1"),
          special(
              "a private address",
              "10.0.0.0/8",
              "100.64.0.0/10",
              "172.16.0.0/12",
              "192.168.0.0/16",
              "34.118.224.0/20", // The Services of every cluster on GKE.
              "fc00::/7"),
          special("a cloud's metadata address", "169.254.169.254", "168.63.129.16"),
          special("a link-local address", "169.254.0.0/16", "fe80::/10"),
          special("a multicast address", "224.0.0.0/4", "ff00::/8"),
          special(
              RESERVED,
              "0.0.0.0/8",
              "192.0.0.0/24",
              "192.0.2.0/24",
              "192.88.99.0/24",
              "198.18.0.0/15",
              "198.51.100.0/24",
              "203.0.113.0/24",
              "240.0.0.0/4",
              "2001::/23",
              "2001:db8::/32",
              "3fff::/20"));
  private static final IPAddress GLOBAL_IPV6 = range("2000::/3");
  private static final IPAddress MAPPED = range("::ffff:0:0/96");
  private static final IPAddress NAT64 = range("64:ff9b::/96");
  private static final IPAddress SIX_TO_FOUR = range("2002::/16");

  private AddressRanges() {}

  /** What kind of address this is, unless it is a public one. */
  static Optional<String> whyNotPublic(InetAddress address) {
    IPAddress target = of(target(address));
    return SPECIAL.stream()
        .filter(special -> special.ranges().stream().anyMatch(range -> range.contains(target)))
        .map(Special::description)
        .findFirst()
        .or(() ->
            target.isIPv4() || GLOBAL_IPV6.contains(target)
                ? Optional.empty()
                : Optional.of(RESERVED));
  }

  /** Where packets end up: the IPv4 address inside an IPv6 one that carries it. */
  static InetAddress target(InetAddress address) {
    IPAddress outer = of(address);
    if (MAPPED.contains(outer) || NAT64.contains(outer)) {
      return new IPv4Address(address.getAddress(), 12, 16).toInetAddress();
    }
    return SIX_TO_FOUR.contains(outer)
        ? new IPv4Address(address.getAddress(), 2, 6).toInetAddress()
        : address;
  }

  static IPAddress of(InetAddress address) {
    byte[] bytes = address.getAddress();
    return bytes.length == 4 ? new IPv4Address(bytes) : new IPv6Address(bytes);
  }

  private static Special special(String description, String... ranges) {
    return new Special(description, Stream.of(ranges).map(AddressRanges::range).toList());
  }

  private static IPAddress range(String text) {
    return new IPAddressString(text).getAddress();
  }
}
