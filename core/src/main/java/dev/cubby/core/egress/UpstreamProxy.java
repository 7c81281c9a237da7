package dev.cubby.core.egress;

import dev.cubby.core.settings.Setting;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;

/** The owner's HTTP proxy, through which public destinations are reached with CONNECT. */
record UpstreamProxy(String host, int port) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_LINE_LENGTH = 8192;
  private static final int MAX_HEADERS = 100;
  private static final Pattern LOCAL_NAME =
      Pattern.compile("[^.]*|.*\\.(internal|local|localhost|localdomain|arpa)");

  /**
   * The proxy that the owner set, if any.
   *
   * @throws CubbyException {@code INVALID} for a proxy that is itself reached over TLS
   */
  static Optional<UpstreamProxy> of(Settings settings) {
    Setting<Optional<URI>> setting = Settings.EGRESS_PROXY;
    Optional<URI> url = settings.get(setting);
    if (url.isPresent()
        && !(url.get().getScheme().equals("http") && url.get().getPort() <= 65_535)) {
      throw CubbyException.invalid(
          "The setting %s (%s) cannot be \"%s\"."
              .formatted(setting.key(), setting.variable(), url.get()),
          "Set it to an http:// URL, such as http://proxy.corp.example:3128; it carries HTTPS"
              + " too.");
    }
    return url.map(uri -> new UpstreamProxy(uri.getHost(), uri.getPort() < 0 ? 80 : uri.getPort()));
  }

  /** Whether the name could be public; behind a proxy this machine often cannot look those up. */
  boolean mayKnow(String name) {
    return !LOCAL_NAME.matcher(name).matches();
  }

  /** Asks by name, since that is what a proxy's own rules are about. */
  void openTunnel(SocketChannel proxy, Destination destination) throws IOException {
    try (Deadline _ = new Deadline(TIMEOUT, proxy)) {
      Wire.write(proxy, "CONNECT %1$s HTTP/1.1\r\nHost: %1$s\r\n\r\n".formatted(destination));
      String status = Wire.readLine(proxy, MAX_LINE_LENGTH);
      if (!status.matches("HTTP/1\\.[01] 2\\d\\d.*")) {
        throw new ProtocolException("it answered " + Texts.abbreviate(status, 100));
      }
      for (int headers = 0; !Wire.readLine(proxy, MAX_LINE_LENGTH).isEmpty(); headers++) {
        if (headers == MAX_HEADERS) {
          throw new ProtocolException("its answer has no end");
        }
      }
    }
  }
}
