package dev.cubby.core.mirror;

import dev.cubby.core.egress.Loopback;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A registry's address, with no place for user info or a query, where credentials travel. Its text
 * needs no quoting in any of the settings files that it is written to.
 */
record Url(String scheme, String host, int port, String path) {
  private static final int MAX_LENGTH = 2000;

  // An @ inside a path segment is refused: it follows a password that holds a slash.
  private static final Pattern FORM =
      Pattern.compile(
          """
          (?<scheme>https?)://
          (?:[^/\\s]*@)?
          (?<host>[\\w.-]+|\\[[0-9a-f:.]+])
          (?::(?<port>\\d{1,5}))?
          (?<path>(?:/@?[\\w.~%+:=,-]*+)*+)
          (?:[?\\#][^@\\s]*)?
          """,
          Pattern.CASE_INSENSITIVE | Pattern.COMMENTS);

  /** Empty unless the text is a plain http or https URL. */
  static Optional<Url> parse(String text) {
    Matcher url = FORM.matcher(text.strip());
    if (text.length() > MAX_LENGTH || !url.matches()) {
      return Optional.empty();
    }
    String scheme = url.group("scheme").toLowerCase(Locale.ROOT);
    String host = url.group("host").toLowerCase(Locale.ROOT);
    int port = url.group("port") == null ? portOf(scheme) : Integer.parseInt(url.group("port"));
    return port < 1 || port > 65_535
        ? Optional.empty()
        : Optional.of(new Url(scheme, host, port, url.group("path")));
  }

  static Url of(String text) {
    return parse(text).orElseThrow();
  }

  /** Every URL among words separated by white space. */
  static List<Url> parseAll(String text) {
    return Words.of(text).stream().map(Url::parse).flatMap(Optional::stream).toList();
  }

  /** The same place, as a sandbox must name it. */
  Url fromSandbox() {
    boolean loopback = Set.of("localhost", "127.0.0.1", "[::1]").contains(host);
    return loopback ? new Url(scheme, Loopback.NAME, port, path) : this;
  }

  String endpoint() {
    return host + ":" + port;
  }

  @Override
  public String toString() {
    return scheme + "://" + (port == portOf(scheme) ? host : endpoint()) + path;
  }

  private static int portOf(String scheme) {
    return scheme.equals("https") ? 443 : 80;
  }
}
