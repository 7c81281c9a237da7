package dev.cubby.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.prompt.ApiLine;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.net.URI;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which names Cubby answers to. A page on another site must not reach it through a visitor's
 * browser, neither directly nor by pointing its own name at Cubby's address.
 */
final class Origins {
  private static final Pattern ADDRESS =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+]");

  private final Optional<URI> publicUrl;
  private final Set<String> names = new HashSet<>(Set.of("localhost", ApiLine.NAME));

  Origins(Settings settings) {
    publicUrl = settings.get(Settings.PUBLIC_URL);
    publicUrl.map(URI::getHost).ifPresent(names::add);
    names.add(settings.get(Settings.LISTEN).toLowerCase(Locale.ROOT));
  }

  /** Checks the Host header, and the Origin header that only browsers send. */
  void check(@Nullable String hostHeader, @Nullable String originHeader) {
    String authority = requireNonNullElse(hostHeader, "localhost").toLowerCase(Locale.ROOT);
    String host = authority.replaceFirst(":\\d*$", "");
    if (!names.contains(host) && !ADDRESS.matcher(host).matches()) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "Cubby does not answer to the name \"%s\".".formatted(Texts.abbreviate(host, 100)),
          "Use its address, or have the owner start it with --public-url set to the URL that you"
              + " use.");
    }
    if (originHeader != null && !isOwn(originHeader.toLowerCase(Locale.ROOT), authority)) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "Pages of another origin may not call Cubby.",
          "Call it from a server or a desktop client.");
    }
  }

  private boolean isOwn(String origin, String authority) {
    return origin.equals("http://" + authority)
        || publicUrl.filter(url -> origin.equals(url.toString())).isPresent();
  }
}
