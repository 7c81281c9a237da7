package dev.cubby.core.registry;

import dev.cubby.core.egress.JudgedClient;
import dev.cubby.core.settings.Setting;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;

/**
 * A registry as the owner writes it: a host, with an optional port, scheme and path.
 *
 * @param port -1 if none was written
 * @param prefix of each repository's name: empty, or ending in a slash
 */
record Address(boolean plain, String host, int port, String prefix) {
  static Optional<Address> parse(String typed) {
    String text = typed.strip().toLowerCase(Locale.ROOT);
    try {
      URI uri = new URI(text.contains("://") ? text : "https://" + text);
      if (!isUsable(uri) || uri.getRawQuery() != null || uri.getRawFragment() != null) {
        return Optional.empty();
      }
      String path = uri.getRawPath().replaceAll("^/+|/+$", "");
      return Optional.of(
          new Address(
              isPlain(uri), uri.getHost(), uri.getPort(), path.isEmpty() ? "" : path + "/"));
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  static Address of(Setting<?> setting, String typed) {
    return parse(typed)
        .orElseThrow(() ->
            CubbyException.invalid(
                "The setting %s (%s) cannot hold \"%s\"."
                    .formatted(setting.key(), setting.variable(), Texts.abbreviate(typed, 100)),
                "Write a host or host:port, with http:// before one that has no TLS."));
  }

  static boolean isUsable(URI uri) {
    return String.valueOf(uri.getScheme()).matches("(?i)https?")
        && uri.getHost() != null
        && uri.getPort() != 0
        && uri.getPort() <= 65_535
        && uri.getRawUserInfo() == null;
  }

  static boolean isPlain(URI uri) {
    return uri.getScheme().equalsIgnoreCase("http");
  }

  /** Such as {@code ghcr.io:443}. */
  static String endpoint(URI uri) {
    return uri.getHost().toLowerCase(Locale.ROOT) + ":" + port(uri);
  }

  static int port(URI uri) {
    return JudgedClient.port(uri);
  }

  /** With no port, this stands for the usual ones only. */
  boolean covers(URI uri) {
    return host.equalsIgnoreCase(uri.getHost())
        && port(uri) == (port < 0 ? port(url(isPlain(uri))) : port);
  }

  String authority() {
    return port < 0 ? host : host + ":" + port;
  }

  URI url(boolean withoutTls) {
    return URI.create("%s://%s/v2/".formatted(withoutTls ? "http" : "https", authority()));
  }
}
