package dev.cubby.core.preview;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.http.Fields;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps Cubby's cookies from apps, since browsers share cookies among all ports of a host. */
public final class Cookies {
  /** A cookie with no name is sent as its bare value, which could pose as a name and a value. */
  private static final Pattern OWN =
      Pattern.compile("[\\s=]*(?:__Host-|__Secure-)?cubby_", Pattern.CASE_INSENSITIVE);

  private static final Pattern DOMAIN =
      Pattern.compile(";\\s*domain\\s*=[^;]*", Pattern.CASE_INSENSITIVE);

  private Cookies() {}

  /** The cookie that holds the key of the preview on one port. */
  public static String ofPort(int port) {
    return "cubby_preview_" + port;
  }

  /** The key that a request has in that cookie. */
  public static @Nullable String keyOfPort(int port, Fields request) {
    Matcher cookie =
        Pattern.compile("(?:^|;)\\s*" + ofPort(port) + "=(\\w+)")
            .matcher(requireNonNullElse(request.first("Cookie"), ""));
    return cookie.find() ? cookie.group(1) : null;
  }

  /** A Cookie header without Cubby's; null if nothing is left. */
  static @Nullable String towardsApp(String header) {
    String kept =
        Stream.of(header.split(";", -1))
            .filter(cookie -> !OWN.matcher(cookie).lookingAt())
            .collect(Collectors.joining(";"))
            .trim();
    return kept.isEmpty() ? null : kept;
  }

  /** A Set-Cookie header that reaches no other host; null if it would set one of Cubby's. */
  static @Nullable String towardsBrowser(String header) {
    return OWN.matcher(header).lookingAt() ? null : DOMAIN.matcher(header).replaceAll("");
  }
}
