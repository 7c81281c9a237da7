package dev.cubby.core.preview;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.http.Fields;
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

  private static final Pattern PLACEMENT =
      Pattern.compile(
          ";\\s*(?:samesite\\s*=[^;]*|secure|partitioned)\\s*(?=;|$)", Pattern.CASE_INSENSITIVE);

  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x1f]");

  private Cookies() {}

  /** The cookie that holds the lasting key of the preview on one port, or a review's key to it. */
  public static String ofPort(int port, boolean forReview) {
    return (forReview ? "cubby_review_" : "cubby_preview_") + port;
  }

  /** The cookie that holds a member's pass to the preview on one port, or under one name. */
  public static String passOn(int port) {
    return "cubby_pass_" + port;
  }

  /** What a request has in one of Cubby's cookies. */
  public static @Nullable String value(String name, Fields request) {
    for (String cookie : requireNonNullElse(request.first("Cookie"), "").split(";", -1)) {
      if (cookie.strip().startsWith(name + "=")) {
        return cookie.strip().substring(name.length() + 1);
      }
    }
    return null;
  }

  /**
   * A Set-Cookie header that a browser takes within another site's page, and keeps for that page
   * alone.
   */
  static String framed(String header) {
    return PLACEMENT.matcher(header).replaceAll("") + "; SameSite=None; Secure; Partitioned";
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
    // Jetty writes a space in place of each, and a browser passes over spaces.
    String sent = CONTROL.matcher(header).replaceAll(" ");
    return OWN.matcher(sent).lookingAt() ? null : DOMAIN.matcher(sent).replaceAll("");
  }
}
