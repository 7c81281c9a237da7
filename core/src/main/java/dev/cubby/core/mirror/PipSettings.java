package dev.cubby.core.mirror;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** This machine's Python package indexes. */
final class PipSettings implements ToolSettings {
  private static final Url INDEX = Url.of("https://pypi.org/simple");
  private static final Url DOWNLOADS = Url.of("https://files.pythonhosted.org/");
  private static final Pattern SECTION = Pattern.compile("\\[(.*)].*");
  private static final Pattern ENTRY = Pattern.compile("(?:--)?([\\w-]+)\\s*[=:](.*)");

  private final Machine machine;
  private final Map<String, String> values = new HashMap<>();

  PipSettings(Machine machine) {
    this.machine = machine;
    Stream.of(
            "/etc/xdg/pip/pip.conf",
            "/etc/pip.conf",
            "~/.pip/pip.conf",
            machine.variable("XDG_CONFIG_HOME").orElse("~/.config") + "/pip/pip.conf")
        .forEach(this::read);
    machine.variable("PIP_CONFIG_FILE").ifPresent(this::read);
  }

  Optional<String> certificateFile() {
    return Optional.of(value("cert")).filter(file -> !file.isEmpty());
  }

  @Override
  public List<Url> urls() {
    List<Url> urls = new ArrayList<>(extraIndexes());
    urls.addFirst(index().orElse(INDEX));
    if (urls.stream().anyMatch(url -> url.host().equals(INDEX.host()))) {
      urls.add(DOWNLOADS);
    }
    return urls;
  }

  @Override
  public Map<String, String> files(UnaryOperator<Url> view) {
    // pip trusts plain HTTP on loopback unasked, but not under the name that a sandbox has for it.
    List<String> trusted = Words.of(value("trusted-host").toLowerCase(Locale.ROOT));
    Stream<Url> insecure =
        urls().stream()
            .filter(url ->
                trusted.contains(url.host())
                    || trusted.contains(url.endpoint())
                    || !view.apply(url).equals(url));
    return Map.of(
        "pip.conf",
        "[global]\n"
            + entry("index-url", index().stream().map(view))
            + entry("extra-index-url", extraIndexes().stream().map(view))
            + entry("trusted-host", insecure.map(view).map(Url::host).distinct()));
  }

  private Optional<Url> index() {
    return Url.parse(value("index-url"));
  }

  private List<Url> extraIndexes() {
    return Url.parseAll(value("extra-index-url"));
  }

  private String value(String key) {
    return machine
        .variable("PIP_" + key.toUpperCase(Locale.ROOT).replace('-', '_'))
        .orElse(values.getOrDefault("install." + key, values.getOrDefault("global." + key, "")))
        .strip();
  }

  private void read(String file) {
    String section = "";
    String key = "";
    int keyIndent = Integer.MAX_VALUE;
    for (String indented : machine.text(file).lines().toList()) {
      String line = indented.strip();
      if (line.isEmpty() || line.startsWith("#") || line.startsWith(";")) {
        continue;
      }
      int indent = indented.indexOf(line);
      Matcher header = SECTION.matcher(line);
      Matcher entry = ENTRY.matcher(line);
      if (indent > keyIndent) {
        values.merge(key, " " + line, String::concat);
      } else if (header.matches()) {
        section = header.group(1).strip();
        keyIndent = Integer.MAX_VALUE;
      } else if (entry.matches()) {
        key = (section + "." + entry.group(1)).toLowerCase(Locale.ROOT).replace('_', '-');
        keyIndent = indent;
        values.put(key, entry.group(2));
      }
    }
  }

  private static String entry(String key, Stream<?> items) {
    String value = items.map(String::valueOf).collect(Collectors.joining(" "));
    return value.isEmpty() ? "" : key + " = " + value + "\n";
  }
}
