package dev.cubby.core.oauth;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.oauth2.sdk.ParseException;
import com.nimbusds.oauth2.sdk.client.ClientMetadata;
import com.nimbusds.oauth2.sdk.client.RegistrationError;
import dev.cubby.core.text.Texts;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.minidev.json.JSONObject;

/**
 * An app that asks for access.
 *
 * @param name what it calls itself, which nobody has checked
 */
record Client(String id, String name, List<String> redirectUris) {
  private static final int MAX_NAME = 60;
  private static final int MAX_REDIRECTS = 10;
  private static final int MAX_URI = 1000;
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)http://(localhost|127\\.0\\.0\\.1|\\[::1])(?::\\d{1,5})?([/?].*)?");

  /** A browser would run or show these itself, or send them in the clear. */
  private static final Pattern NO_APP =
      Pattern.compile(
          "(?i)http|javascript|vbscript|data|blob|file|filesystem|about|view-source|ftp|wss?");

  /** Fields that Cubby has no use for are dropped unread, so that they cannot spoil the rest. */
  static ClientMetadata metadata(JSONObject document) throws ParseException {
    JSONObject used = new JSONObject(document);
    used.keySet().retainAll(Set.of("client_name", "redirect_uris", "token_endpoint_auth_method"));
    // Nimbus checks every other type.
    if (used.get("redirect_uris") instanceof List<?> uris && uris.contains(null)) {
      throw new ParseException(
          "Each of redirect_uris must be a string", RegistrationError.INVALID_REDIRECT_URI);
    }
    return ClientMetadata.parse(used);
  }

  static Client of(String id, ClientMetadata metadata) {
    List<String> uris =
        Stream.ofNullable(metadata.getRedirectionURIs())
            .flatMap(Set::stream)
            .map(Client::checked)
            .sorted()
            .toList();
    if (uris.isEmpty() || uris.size() > MAX_REDIRECTS) {
      throw new Refused(
          RegistrationError.INVALID_REDIRECT_URI,
          "A client needs 1 to %d redirect_uris.".formatted(MAX_REDIRECTS));
    }
    String name =
        requireNonNullElse(metadata.getName(), "").replaceAll("[\\p{C}\\p{Z}]+", " ").strip();
    return new Client(id, name.isEmpty() ? "Unnamed app" : Texts.abbreviate(name, MAX_NAME), uris);
  }

  /** Letter for letter, except that a native app listens on whatever port is free (RFC 8252). */
  boolean redirectsTo(URI asked) {
    return redirectUris.stream().map(Client::portless).anyMatch(portless(asked.toString())::equals);
  }

  static boolean isLocal(URI redirect) {
    return !"https".equalsIgnoreCase(redirect.getScheme());
  }

  /** The part of a redirect that tells a person who gets the code. */
  static String place(URI redirect) {
    return redirect.getScheme().matches("(?i)https?")
        ? String.valueOf(redirect.getHost())
        : redirect.getScheme() + "://";
  }

  private static String portless(String uri) {
    Matcher loopback = LOOPBACK.matcher(uri);
    return loopback.matches()
        ? "http://" + loopback.group(1) + requireNonNullElse(loopback.group(2), "/")
        : uri;
  }

  private static String checked(URI uri) {
    String text = uri.toString();
    boolean sound =
        uri.isAbsolute()
            && text.length() <= MAX_URI
            && uri.getRawFragment() == null
            && uri.getRawUserInfo() == null
            && (isLocal(uri)
                ? LOOPBACK.matcher(text).matches()
                    || (!NO_APP.matcher(uri.getScheme()).matches() && !uri.isOpaque())
                : uri.getHost() != null);
    if (!sound) {
      throw new Refused(
          RegistrationError.INVALID_REDIRECT_URI,
          "%s cannot be a redirect. Use https, http on loopback or an app's own scheme, with no fragment."
              .formatted(Texts.abbreviate(text, 200)));
    }
    return text;
  }
}
