package dev.cubby.cli.agent;

import dev.cubby.sdk.CubbyException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Which variables reach the supervisor, the CLI and the adapter. */
public final class Environments {
  static final String CUBBY_KEY = "CUBBY_API_KEY";

  private static final Pattern FOR_ADAPTER =
      Pattern.compile(
          "(?i)CUBBY_API_KEY|XDG_(CONFIG|STATE)_HOME|(HTTPS?|NO)_PROXY|LC_ALL|LANG|JAVA_TOOL_OPTIONS");

  /**
   * These would choose another server, or make a CLI take itself for part of the one that ran us.
   */
  private static final List<String> MISLEADING =
      List.of("CUBBY_URL", "CUBBY_DATA", "CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT");

  private Environments() {}

  public static Map<String, String> toSave(Provider provider, Map<String, String> environment) {
    Map<String, String> saved = new TreeMap<>();
    for (String name : provider.driver().savedVariables()) {
      key(environment, List.of(name)).ifPresent(value -> saved.put(name, value));
      if (name.endsWith("_URL")
          && saved.containsKey(name)
          && !saved.get(name).matches("https?://[^/@?#\\s]+(/[^?#\\s]*)?")) {
        throw CubbyException.invalid(
            name + " is not a plain http or https URL.",
            "It is saved, so leave out any password or query.");
      }
    }
    return saved;
  }

  /** The first of those that is set, without what a pasted line brings along. */
  static Optional<String> key(Map<String, String> environment, List<String> names) {
    return names.stream()
        .map(name -> environment.getOrDefault(name, "").replace("\uFEFF", "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }

  /** Makes the caller's environment the session's, which the CLI inherits from the supervisor. */
  static void adapt(Map<String, String> environment, Setup setup, Path home) {
    Driver driver = setup.provider().driver();
    Optional<String> key = key(environment, driver.keyVariables());
    for (Provider each : Provider.values()) {
      each.driver().keyVariables().forEach(environment::remove);
    }
    MISLEADING.forEach(environment::remove);
    driver.savedVariables().forEach(environment::remove);
    if (!setup.usesKey()) {
      environment.remove(CUBBY_KEY);
    }
    key.ifPresent(value -> environment.put(driver.keyVariables().getFirst(), value));
    environment.putAll(setup.variables());
    environment.put(driver.homeVariable(), home.toString());
  }

  static List<String> forAdapter(Map<String, String> environment) {
    return environment.keySet().stream().filter(FOR_ADAPTER.asMatchPredicate()).sorted().toList();
  }
}
