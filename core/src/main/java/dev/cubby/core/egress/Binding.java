package dev.cubby.core.egress;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.List;
import java.util.Locale;

/** A secret whose value goes only to its hosts, in place of its placeholder. */
public record Binding(String placeholder, String value, List<String> hosts) {
  private static final int HTTPS = 443;

  /** A host in one spelling. Throws {@code INVALID} unless a certificate could name it. */
  public static String checkHost(String typed) {
    String host = typed.strip().toLowerCase(Locale.ROOT).replaceFirst("^https://([^/]*)/?$", "$1");
    if (Rule.parse(host)
        .filter(rule ->
            switch (rule.hosts()) {
              case Rule.Name _ -> true;
              case Rule.Subdomains(String parent) -> parent.contains(".");
              case Rule.Range _ -> false;
            })
        .isEmpty()) {
      throw CubbyException.invalid(
          "A secret cannot be bound to \"%s\".".formatted(Texts.abbreviate(typed, 100)),
          "Write the name of an HTTPS server, such as api.github.com, *.example.com or"
              + " example.com:8443.");
    }
    return host;
  }

  boolean isFor(Destination destination) {
    return hosts.stream()
        .flatMap(host -> Rule.parse(host).stream())
        .anyMatch(rule ->
            rule.names(destination.host()) && rule.port().orElse(HTTPS) == destination.port());
  }

  @Override
  public String toString() {
    return placeholder;
  }
}
