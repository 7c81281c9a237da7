package dev.cubby.cli;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes Java's HTTP clients honour the usual variables. Loopback is never proxied. */
final class ProxyVariables {
  private ProxyVariables() {}

  static void apply(Map<String, String> environment) {
    for (String scheme : List.of("http", "https")) {
      read(environment, scheme + "_proxy")
          .ifPresent(text -> {
            URI proxy = parse(scheme, text);
            System.setProperty(scheme + ".proxyHost", proxy.getHost());
            System.setProperty(
                scheme + ".proxyPort",
                Integer.toString(proxy.getPort() < 0 ? 80 : proxy.getPort()));
          });
    }
    read(environment, "no_proxy")
        .ifPresent(list ->
            System.setProperty(
                "http.nonProxyHosts",
                Pattern.compile("[,\\s]+")
                    .splitAsStream(list)
                    .map(host -> host.replaceFirst("^\\*?\\.", ""))
                    .map(host -> host + "|*." + host)
                    .collect(Collectors.joining("|"))));
  }

  private static Optional<String> read(Map<String, String> environment, String name) {
    return Stream.of(name, name.toUpperCase(Locale.ROOT))
        .map(each -> environment.getOrDefault(each, "").strip())
        .filter(text -> !text.isEmpty())
        .findFirst();
  }

  /**
   * One that cannot be read must not keep anyone from a server on loopback, so it names a host that
   * no DNS has.
   */
  private static URI parse(String scheme, String text) {
    try {
      return new URI(text.contains("://") ? text : "http://" + text).parseServerAuthority();
    } catch (URISyntaxException _) {
      return URI.create("http://malformed-%s-proxy.invalid".formatted(scheme));
    }
  }
}
