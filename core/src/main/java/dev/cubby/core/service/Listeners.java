package dev.cubby.core.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.guest.PodGuest;
import dev.cubby.core.sandbox.Running;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the TCP ports on which something listens in a sandbox. */
final class Listeners {
  private static final int MAX_BYTES = 64 << 10;

  /** A line of the kernel's table whose state is LISTEN. Those come first. */
  private static final Pattern LISTENING =
      Pattern.compile("(?m)^ *\\d+: \\p{XDigit}+:(\\p{XDigit}{4}) \\S+ 0A ");

  private Listeners() {}

  /** In order, without the guest's own. */
  static List<Integer> in(Running sandbox) {
    ByteArrayOutputStream tables = new ByteArrayOutputStream();
    try {
      for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
        sandbox.guest().files("0").read(table, 0, MAX_BYTES, tables);
      }
    } catch (IOException | CubbyException _) {
      // A kernel without IPv6 has no second table, and this is only ever a hint.
    }
    return LISTENING
        .matcher(tables.toString(ISO_8859_1))
        .results()
        .map(line -> Integer.parseInt(line.group(1), 16))
        .filter(port -> port != Specs.EGRESS_PORT && port != PodGuest.PORT)
        .distinct()
        .sorted()
        .toList();
  }
}
