package dev.cubby.core.egress;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.net.InetAddress;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A set of destinations, as the owner writes it: a name, {@code *.name}, an address or a range.
 *
 * @param port empty for every port
 */
record Rule(Hosts hosts, OptionalInt port) {
  private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");

  // The library also reads 10.1, 010.0.0.1 and 10.*.0.1, which owners mean in different ways.
  private static final Pattern RANGE =
      Pattern.compile(
          "((0|[1-9]\\d{0,2})(\\.(0|[1-9]\\d{0,2})){3}|\\p{XDigit}*:[\\p{XDigit}:.]+)(/\\d{1,3})?");

  sealed interface Hosts {}

  record Name(String name) implements Hosts {}

  record Subdomains(String parent) implements Hosts {}

  record Range(IPAddress addresses) implements Hosts {}

  static Optional<Rule> parse(String text) {
    Matcher withPort = WITH_PORT.matcher(text);
    if (!withPort.matches()) {
      return parseHosts(text).map(hosts -> new Rule(hosts, OptionalInt.empty()));
    }
    int port = Integer.parseInt(withPort.group(2));
    return parseHosts(withPort.group(1))
        .filter(hosts -> port >= 1 && port <= 65_535)
        .map(hosts -> new Rule(hosts, OptionalInt.of(port)));
  }

  /** By its name, or by one of the addresses that it stands for. */
  boolean covers(Destination destination, InetAddress address) {
    return hasPortOf(destination)
        && (names(destination.host())
            || (hosts instanceof Range(IPAddress addresses)
                && addresses.contains(AddressRanges.of(address))));
  }

  /** By the name or address that was dialled. */
  boolean covers(Destination destination) {
    return destination
        .address()
        .map(address -> covers(destination, address))
        .orElseGet(() -> hasPortOf(destination) && names(destination.host()));
  }

  /** On whatever port. */
  boolean names(String host) {
    return switch (hosts) {
      case Name(String name) -> host.equals(name);
      case Subdomains(String parent) -> host.endsWith("." + parent);
      case Range _ -> false;
    };
  }

  private boolean hasPortOf(Destination destination) {
    return port.orElse(destination.port()) == destination.port();
  }

  private static Optional<Hosts> parseHosts(String text) {
    String bare = text.replaceFirst("^\\[(.*)]$", "$1");
    if (RANGE.matcher(bare).matches()) {
      return Optional.ofNullable(new IPAddressString(bare).getAddress())
          .map(range -> new Range(range.toPrefixBlock()));
    }
    return text.startsWith("*.")
        ? Names.parse(text.substring(2)).map(Subdomains::new)
        : Names.parse(text).map(Name::new);
  }
}
