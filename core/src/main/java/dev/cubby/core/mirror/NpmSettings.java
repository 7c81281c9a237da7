package dev.cubby.core.mirror;

import dev.cubby.core.settings.Installation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This machine's npm registry, and those of its scopes. */
final class NpmSettings implements ToolSettings {
  static final String FILE = "npmrc";

  private static final Url DEFAULT = Url.of("https://registry.npmjs.org/");
  private static final Pattern ENTRY =
      Pattern.compile(
          "(?im)^[ \t]*(?<key>(?:@[\\w.-]+:)?registry|cafile)[ \t]*=[ \t]*[\"']?(?<value>[^\"'\n"
              + "]*)");

  private final Map<String, Url> registries = new TreeMap<>();
  private final Optional<String> certificateFile;

  NpmSettings(Machine machine) {
    Map<String, String> values = new HashMap<>();
    for (String file :
        List.of(
            "/etc/npmrc",
            "/usr/etc/npmrc",
            machine.variable("NPM_CONFIG_GLOBALCONFIG").orElse("/usr/local/etc/npmrc"),
            machine.variable("NPM_CONFIG_USERCONFIG").orElse("~/.npmrc"))) {
      Matcher entry = ENTRY.matcher(machine.text(file));
      while (entry.find()) {
        values.put(
            entry.group("key").toLowerCase(Locale.ROOT),
            entry.group("value").replaceFirst("\\s[;#].*", "").strip());
      }
    }
    machine.variable("NPM_CONFIG_REGISTRY").ifPresent(url -> values.put("registry", url));
    machine.variable("NPM_CONFIG_CAFILE").ifPresent(file -> values.put("cafile", file));
    certificateFile = Optional.ofNullable(values.remove("cafile"));
    values.forEach((key, value) -> Url.parse(value).ifPresent(url -> registries.put(key, url)));
  }

  Optional<String> certificateFile() {
    return certificateFile;
  }

  /** For a Node that was not installed by apt, and so does not read /etc/npmrc. */
  Map<String, String> sandboxEnv() {
    Map<String, String> env = new HashMap<>();
    if (!registries.isEmpty()) {
      env.put("NPM_CONFIG_GLOBALCONFIG", Installation.SHARED_IN_SANDBOX + "/" + FILE);
    }
    Url registry = registries.get("registry");
    if (registry != null) {
      env.put("COREPACK_NPM_REGISTRY", registry.fromSandbox().toString().replaceFirst("/$", ""));
    }
    return env;
  }

  @Override
  public List<Url> urls() {
    List<Url> urls = new ArrayList<>(registries.values());
    urls.add(registries.getOrDefault("registry", DEFAULT));
    return urls;
  }

  @Override
  public Map<String, String> files(UnaryOperator<Url> view) {
    StringBuilder text = new StringBuilder();
    registries.forEach((key, url) -> text.append("%s=%s\n".formatted(key, view.apply(url))));
    return Map.of(FILE, text.toString());
  }
}
