package dev.cubby.core.expose;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import inet.ipaddr.IPAddressString;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * Where an exposed port listens.
 *
 * @param host an IP address in its shortest form
 * @param port 0 for any that is free
 */
record Endpoint(String host, int port) {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int FIRST_UNPRIVILEGED = 1024;
  private static final int LAST_PORT = 65_535;

  /** Reads what a caller asked for. It looks up no name. */
  static Endpoint of(@Nullable String host, @Nullable Integer port) {
    if (port != null && port != 0 && (port < FIRST_UNPRIVILEGED || port > LAST_PORT)) {
      throw CubbyException.invalid(
          "The host's port cannot be %d%s."
              .formatted(
                  port,
                  port > 0 && port < FIRST_UNPRIVILEGED ? ": ports below 1024 are privileged" : ""),
          "Choose one from 1024 to 65535, or leave it out to get a free one.");
    }
    return new Endpoint(
        canonical(requireNonNullElse(Texts.label("host", host, 100), LOOPBACK)),
        requireNonNullElse(port, 0));
  }

  static int checkSandboxPort(int port) {
    if (port < 1 || port > LAST_PORT) {
      throw CubbyException.invalid(
          "The sandbox's port cannot be %d.".formatted(port),
          "Pass the port that its server listens on, from 1 to 65535.");
    }
    return port;
  }

  /** Throws unless the owner's settings let a sandbox be reached here. */
  void requireAllowed(Settings settings) {
    if (!address().isLoopbackAddress() && !settings.get(Settings.EXPOSE_PUBLIC)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "%s is not a loopback address, so others could reach the port, with no authentication."
              .formatted(host),
          "Leave out host to use 127.0.0.1, or ask the owner to set expose.beyond-loopback = yes.");
    }
    if (port == settings.get(Settings.PORT)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Port %d is Cubby's own.".formatted(port),
          "Choose another port of the host, or leave it out to get a free one.");
    }
  }

  InetAddress address() {
    return InetAddress.ofLiteral(host);
  }

  private static String canonical(String typed) {
    if (typed.equalsIgnoreCase("localhost")) {
      return LOOPBACK;
    }
    // The JDK would also take a lone number, such as a port that was put in the wrong field.
    if (typed.matches("\\d+(\\.\\d+){3}|\\[?[\\p{XDigit}.]*:[\\p{XDigit}:.]+]?")) {
      try {
        return new IPAddressString(InetAddress.ofLiteral(typed).getHostAddress())
            .getAddress()
            .toCanonicalString();
      } catch (IllegalArgumentException malformed) {
        // Refused below, like any other text.
      }
    }
    throw CubbyException.invalid(
        "host cannot be \"%s\": it takes an IP address of the server, with no port."
            .formatted(typed),
        "Leave it out to use 127.0.0.1.");
  }
}
