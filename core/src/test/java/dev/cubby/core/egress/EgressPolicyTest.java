package dev.cubby.core.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.egress.EgressPolicy.Decision;
import dev.cubby.core.egress.EgressPolicy.Excepted;
import dev.cubby.core.egress.EgressPolicy.Public;
import dev.cubby.core.egress.EgressPolicy.Refused;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EgressPolicyTest {
  private static final EgressPolicy STANDARD = new EgressPolicy(List.of(), List.of());
  private static final Destination ANYWHERE = new Destination("example.test", 443);

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, loopback",
    "127.255.255.254, loopback",
    "::1, loopback",
    "10.0.0.0, private",
    "172.16.0.0, private",
    "172.31.255.255, private",
    "192.168.1.1, private",
    "100.64.0.0, private",
    "100.127.255.255, private",
    "fd00:ec2::254, private",
    "169.254.169.254, metadata",
    "168.63.129.16, metadata",
    "169.254.0.1, link-local",
    "fe80::1, link-local",
    "224.0.0.1, multicast",
    "ff02::1, multicast",
    "0.0.0.0, reserved",
    "255.255.255.255, reserved",
    "192.0.0.192, reserved",
    "198.18.0.1, reserved",
    "198.19.255.255, reserved",
    "::, reserved",
    "::10.0.0.1, reserved",
    "::ffff:0:10.0.0.1, reserved",
    "64:ff9b:1::1, reserved",
    "2001::1, reserved",
    "2001:db8::1, reserved",
    "fec0::1, reserved"
  })
  void refusesWhatIsNotPublicAndSaysWhatItIs(String address, String kind) {
    assertThat(decide(STANDARD, ANYWHERE, InetAddress.ofLiteral(address)))
        .isInstanceOfSatisfying(
            Refused.class, refused -> assertThat(refused.kind()).contains(kind));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "9.255.255.255",
        "11.0.0.0",
        "100.63.255.255",
        "100.128.0.0",
        "172.15.255.255",
        "172.32.0.0",
        "198.17.255.255",
        "198.20.0.0",
        "223.255.255.255",
        "2001:200::1",
        "2a00::1"
      })
  void allowsPublicAddressesRightUpToTheEdgesOfOtherRanges(String address) {
    assertThat(decide(STANDARD, ANYWHERE, InetAddress.ofLiteral(address))).isEqualTo(new Public());
  }

  @Property(seed = "1")
  void refusesAllThatTheJdkKnowsToBeLocal(@ForAll("ipv4") InetAddress address) {
    boolean local =
        address.isLoopbackAddress()
            || address.isSiteLocalAddress()
            || address.isLinkLocalAddress()
            || address.isMulticastAddress();
    assertThat(local && decide(STANDARD, ANYWHERE, address) instanceof Public).isFalse();
  }

  @Property(seed = "2")
  void judgesAnIpv6AddressAsTheIpv4OneThatItCarries(@ForAll("ipv4") InetAddress address)
      throws UnknownHostException {
    for (InetAddress carrier : carriers(address)) {
      assertThat(decide(STANDARD, ANYWHERE, carrier))
          .isEqualTo(decide(STANDARD, ANYWHERE, address));
    }
  }

  @Property(seed = "3")
  void refusesTheMachinesOwnAddressInEveryForm(@ForAll("ipv4") InetAddress own)
      throws UnknownHostException {
    assertThat(STANDARD.decide(ANYWHERE, own, own::equals)).isInstanceOf(Refused.class);
    for (InetAddress carrier : carriers(own)) {
      assertThat(STANDARD.decide(ANYWHERE, carrier, own::equals)).isInstanceOf(Refused.class);
    }
  }

  @Property(seed = "4")
  void aMirrorOpensOnlyItsOwnNameAndPort(
      @ForAll("ipv4") InetAddress address, @ForAll @IntRange(min = 444, max = 65_535) int port) {
    EgressPolicy policy = new EgressPolicy(List.of(), List.of("mirror.test:443"));

    assertThat(decide(policy, new Destination("mirror.test", 443), address))
        .isNotInstanceOf(Refused.class);
    for (Destination other :
        List.of(
            new Destination("mirror.test", port),
            new Destination("a.mirror.test", 443),
            new Destination(address.getHostAddress(), 443))) {
      assertThat(decide(policy, other, address)).isEqualTo(decide(STANDARD, other, address));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "Git.Corp.Test., git.corp.test, 22, 10.0.0.1, true",
    "git.corp.test:443, git.corp.test, 22, 10.0.0.1, false",
    "*.corp.test, a.b.corp.test, 22, 10.0.0.1, true",
    "*.corp.test, corp.test, 22, 10.0.0.1, false",
    "*.corp.test, evilcorp.test, 22, 10.0.0.1, false",
    "10.1.0.0/16, any.test, 22, 10.1.255.255, true",
    "10.1.2.3/16:22, any.test, 22, 10.1.0.1, true",
    "10.1.0.0/16, any.test, 22, 10.2.0.0, false",
    "10.1.0.0, any.test, 22, 10.1.0.1, false",
    "fd00::/8, any.test, 22, fd12::1, true",
    "[FD00::/8]:22, any.test, 22, fd12::1, true",
    "[::1]:80, any.test, 22, ::1, false",
    "::/0, any.test, 22, 10.0.0.1, false"
  })
  void theOwnersEntriesAreExceptions(
      String entry, String host, int port, String address, boolean allowed) {
    EgressPolicy policy = new EgressPolicy(List.of(entry), List.of());

    assertThat(decide(policy, new Destination(host, port), InetAddress.ofLiteral(address)))
        .isInstanceOf(allowed ? Excepted.class : Refused.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*",
        "*.",
        "a.*.test",
        "https://git.test",
        "git.test/path",
        "git.test:0",
        "git.test:65536",
        "git.test:",
        ":80",
        "10.1",
        "010.0.0.1",
        "10.0.0.256",
        "10.0.0.0/33",
        "10.*.0.1",
        "0x7f",
        "[fd00::",
        "a..test"
      })
  void anUnreadableEntryIsNamed(String entry) {
    assertThatThrownBy(() -> new EgressPolicy(List.of("fine.test", entry), List.of()))
        .isInstanceOf(CubbyException.class)
        .hasMessageContaining("egress.allow-private")
        .hasMessageContaining('"' + entry + '"');
  }

  @Provide
  Arbitrary<InetAddress> ipv4() {
    Arbitrary<Integer> octet = Arbitraries.integers().between(0, 255);
    Arbitrary<String> start =
        Arbitraries.oneOf(
            Arbitraries.of("10.9", "127.3", "169.254", "172.20", "192.168", "100.99", "230.1"),
            octet.tuple2().map(two -> two.get1() + "." + two.get2()));
    return start.flatMap(first ->
        octet
            .tuple2()
            .map(two -> InetAddress.ofLiteral(first + "." + two.get1() + "." + two.get2())));
  }

  private static Decision decide(EgressPolicy policy, Destination to, InetAddress address) {
    return policy.decide(to, address, any -> false);
  }

  private static List<InetAddress> carriers(InetAddress ipv4) throws UnknownHostException {
    String hex = HexFormat.of().formatHex(ipv4.getAddress());
    List<InetAddress> carriers = new ArrayList<>();
    for (String form :
        List.of(
            "00000000000000000000ffff" + hex,
            "0064ff9b0000000000000000" + hex,
            "2002" + hex + "00000000000000000001")) {
      carriers.add(Inet6Address.getByAddress(null, HexFormat.of().parseHex(form), 0));
    }
    return carriers;
  }

  @Test
  void aClustersPublicRangesCanBeDeclaredPrivate() {
    Settings declared = new Settings(Map.of("egress.private-ranges", "11.0.0.0/8, [2600::/16]"));
    for (String address : List.of("11.1.2.3", "64:ff9b::b01:203", "2600::1")) {
      assertThat(EgressGateway.isPublic(new Settings(Map.of()), InetAddress.ofLiteral(address)))
          .as(address)
          .isTrue();
      assertThat(EgressGateway.isPublic(declared, InetAddress.ofLiteral(address)))
          .as(address)
          .isFalse();
    }
    assertThat(
            EgressGateway.isPublic(new Settings(Map.of()), InetAddress.ofLiteral("34.118.224.1")))
        .isFalse();
    assertThatThrownBy(
            () -> EgressGateway.check(new Settings(Map.of("egress.private-ranges", "a.test"))))
        .hasMessageContaining("cannot hold");
  }
}
