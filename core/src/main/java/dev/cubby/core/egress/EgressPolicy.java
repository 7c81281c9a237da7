package dev.cubby.core.egress;

import dev.cubby.core.settings.Setting;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Decides whether a sandbox may connect to an address. It looks nothing up and dials nothing. */
final class EgressPolicy {
  sealed interface Decision {}

  /** Allowed, as every public address is. */
  record Public() implements Decision {}

  /** Not public, but a mirror's or allowed by the owner. */
  record Excepted() implements Decision {}

  /** Refused for being this kind of address, such as "a private address". */
  record Refused(String kind) implements Decision {}

  private final List<Rule> privateRanges = new ArrayList<>();
  private final List<Rule> exceptions = new ArrayList<>();

  /**
   * Reads the exceptions.
   *
   * @param allowed the owner's entries
   * @param mirrors each a {@code host:port}
   * @throws CubbyException {@code INVALID} naming an entry of the owner's that cannot be read
   */
  EgressPolicy(List<String> allowed, List<String> mirrors) {
    allowed.forEach(
        entry -> exceptions.add(Rule.parse(entry).orElseThrow(() -> unreadable(entry))));
    mirrors.forEach(endpoint -> Rule.parse(endpoint).ifPresent(exceptions::add));
  }

  /** With the owner's exceptions and private ranges. Throws like the constructor. */
  static EgressPolicy of(Settings settings, List<String> mirrors) {
    EgressPolicy policy = new EgressPolicy(settings.get(Settings.EGRESS_ALLOW), mirrors);
    for (String entry : settings.get(Settings.EGRESS_PRIVATE)) {
      policy.privateRanges.add(
          Rule.parse(entry)
              .filter(rule -> rule.hosts() instanceof Rule.Range && rule.port().isEmpty())
              .orElseThrow(() ->
                  CubbyException.invalid(
                      "The setting %s cannot hold \"%s\"."
                          .formatted(Settings.EGRESS_PRIVATE.key(), Texts.abbreviate(entry, 100)),
                      "Write ranges such as 203.0.0.0/16 or [2600::/32], with no port.")));
    }
    return policy;
  }

  EgressPolicy with(List<Address> granted) {
    EgressPolicy wider =
        new EgressPolicy(List.of(), granted.stream().map(Address::toString).toList());
    wider.exceptions.addAll(exceptions);
    wider.privateRanges.addAll(privateRanges);
    return wider;
  }

  /**
   * Judges one of the addresses that the destination stands for.
   *
   * @param isOwn whether an address is one of this machine's
   */
  Decision decide(Destination destination, InetAddress address, Predicate<InetAddress> isOwn) {
    Optional<String> kind =
        AddressRanges.whyNotPublic(address)
            .or(() ->
                privateRanges.stream()
                    .filter(range -> range.covers(destination, AddressRanges.target(address)))
                    .findFirst()
                    .map(_ -> "a private address"));
    if (kind.isEmpty() && !isOwn.test(address) && !isOwn.test(AddressRanges.target(address))) {
      return new Public();
    }
    return exceptions.stream().anyMatch(rule -> rule.covers(destination, address))
        ? new Excepted()
        : new Refused(kind.orElse("an address of the machine that runs this sandbox"));
  }

  private static CubbyException unreadable(String entry) {
    Setting<?> setting = Settings.EGRESS_ALLOW;
    return CubbyException.invalid(
        "The setting %s (%s) cannot hold \"%s\"."
            .formatted(setting.key(), setting.variable(), Texts.abbreviate(entry, 100)),
        "Write a name (git.corp.example, *.corp.example), an address or a range (10.1.0.0/16,"
            + " [fd00::/8]), each with an optional :port.");
  }
}
