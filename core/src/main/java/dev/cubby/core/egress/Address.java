package dev.cubby.core.egress;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One {@code host:port} that the owner has named, in the spelling that the gateway compares. */
public record Address(String host, int port) {
  private static final Pattern FORM = Pattern.compile("(\\[.*]|[^:/*]*)(?::(\\d{1,5}))?");
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

  /**
   * Reads one. The server's loopback gets the name that sandboxes know it by.
   *
   * @param defaultPort 0 if the text must have one
   */
  public static Address parse(String typed, int defaultPort) {
    Matcher parts = FORM.matcher(typed.strip().toLowerCase(Locale.ROOT));
    if (parts.matches() && !parts.group(1).contains("/")) {
      String host = parts.group(1);
      Address address =
          new Address(
              LOOPBACK.contains(host) ? Loopback.NAME : Names.parse(host).orElse(host),
              parts.group(2) == null ? defaultPort : Integer.parseInt(parts.group(2)));
      if (Rule.parse(address.toString()).isPresent()) {
        return address;
      }
    }
    throw CubbyException.invalid(
        "\"%s\" is not one host and port.".formatted(Texts.abbreviate(typed, 100)),
        "Write it as db.corp.example:5432 or 10.1.2.3:5432, with no scheme, wildcard or range.");
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
