package dev.cubby.core.egress;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.OptionalInt;

/** The addresses that stand for names in a sandbox. 198.18.0.0/16 is left to its own network. */
final class SyntheticAddresses {
  private static final int RANGE = bits(InetAddress.ofLiteral("198.18.0.0"));
  private static final int RANGE_MASK = -1 << (32 - 15);
  private static final int FIRST = bits(InetAddress.ofLiteral("198.19.0.1"));

  /** For a guest that must listen on the address itself. */
  private static final int FIRST_ON_LOOPBACK = bits(InetAddress.ofLiteral("127.19.0.1"));

  private SyntheticAddresses() {}

  static boolean contains(InetAddress ipv4) {
    return (bits(ipv4) & RANGE_MASK) == RANGE;
  }

  static InetAddress of(int number, boolean onLoopback) {
    try {
      return InetAddress.getByAddress(
          ByteBuffer.allocate(4).putInt((onLoopback ? FIRST_ON_LOOPBACK : FIRST) + number).array());
    } catch (UnknownHostException e) {
      throw new IllegalStateException("Four bytes are always an address", e);
    }
  }

  static OptionalInt numberOf(InetAddress ipv4) {
    int number = bits(ipv4) - (ipv4.isLoopbackAddress() ? FIRST_ON_LOOPBACK : FIRST);
    return number >= 0 && number < EgressLedger.MAX_NAMES
        ? OptionalInt.of(number)
        : OptionalInt.empty();
  }

  private static int bits(InetAddress ipv4) {
    return ByteBuffer.wrap(ipv4.getAddress()).getInt();
  }
}
