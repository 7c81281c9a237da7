package dev.cubby.core.preview;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lets Cubby's script through a page's Content-Security-Policy, and nothing else that it refused.
 */
final class Policies {
  /**
   * Each gains several copies of the origin, so a page with more keeps its policies as they are.
   */
  static final int MOST = 8;

  private Policies() {}

  /** {@code header} may hold several policies, all of which apply. */
  static String admitScript(String header, String origin) {
    String[] policies = header.split(",", MOST + 1);
    return policies.length > MOST
        ? header
        : Stream.of(policies)
            .map(policy -> admit(policy, origin))
            .collect(Collectors.joining(", "));
  }

  private static String admit(String policy, String origin) {
    Map<String, List<String>> directives = new LinkedHashMap<>();
    for (String directive : policy.split(";", -1)) {
      List<String> words = List.of(directive.strip().split("\\s+", -1));
      if (!directive.isBlank()) {
        directives.putIfAbsent(
            words.getFirst().toLowerCase(Locale.ROOT), words.subList(1, words.size()));
      }
    }
    String own = origin + Preview.OWN_PATHS;
    String scripts = directives.containsKey("script-src-elem") ? "script-src-elem" : "script-src";
    // A hash would switch 'unsafe-inline' off, and 'strict-dynamic' overrules a URL.
    boolean dynamic =
        sources(directives, scripts).stream()
            .flatMap(List::stream)
            .anyMatch("'strict-dynamic'"::equalsIgnoreCase);
    widen(directives, scripts, List.of(dynamic ? "'" + PageScript.HASH + "'" : own));
    widen(directives, "connect-src", List.of(own, "ws" + own.substring("http".length())));
    if (directives.containsKey("trusted-types")) {
      widen(directives, "trusted-types", List.of(PageScript.POLICY));
    }
    return directives.entrySet().stream()
        .map(each -> (each.getKey() + " " + String.join(" ", each.getValue())).strip())
        .collect(Collectors.joining("; "));
  }

  /** Empty if the policy leaves that kind of thing free. */
  private static Optional<List<String>> sources(Map<String, List<String>> directives, String name) {
    return Optional.ofNullable(directives.getOrDefault(name, directives.get("default-src")));
  }

  private static void widen(Map<String, List<String>> directives, String name, List<String> more) {
    sources(directives, name)
        .ifPresent(had ->
            directives.put(
                name,
                Stream.concat(
                        had.stream().filter(source -> !source.equalsIgnoreCase("'none'")),
                        more.stream())
                    .toList()));
  }
}
