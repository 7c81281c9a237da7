package dev.cubby.core.mirror;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One suite of one repository in apt's sources.
 *
 * @param urls several when the source is a list of mirrors
 * @param signedBy empty when the source names no key
 */
record AptSource(List<Url> urls, String suite, String signedBy) {
  private static final Pattern ONE_LINE =
      Pattern.compile("\\s*deb\\s+(?:\\[(?<options>[^]]*)]\\s*)?(?<uri>\\S+)\\s+(?<suite>\\S+).*");
  private static final Pattern SIGNED_BY = Pattern.compile("signed-by=(\\S+)");
  private static final Pattern MIRROR_LIST = Pattern.compile("mirror\\+file:(.+)");
  private static final Pattern BLANK_LINE = Pattern.compile("\n[ \t]*\n");
  private static final Set<String> NO = Set.of("no", "false", "off", "0", "disable", "without");

  /** The enabled binary sources that are fetched over HTTP, in the order that apt reads them. */
  static List<AptSource> readAll(Machine machine) {
    List<AptSource> sources = oneLine(machine, machine.text("/etc/apt/sources.list"));
    for (Path file : machine.files("/etc/apt/sources.list.d", 1, "[\\w.-]+\\.(list|sources)")) {
      String text = machine.text(file);
      sources.addAll(
          file.toString().endsWith(".list") ? oneLine(machine, text) : deb822(machine, text));
    }
    sources.removeIf(source -> source.urls().isEmpty());
    return sources;
  }

  private static List<AptSource> oneLine(Machine machine, String text) {
    List<AptSource> sources = new ArrayList<>();
    for (String line : text.lines().toList()) {
      Matcher source = ONE_LINE.matcher(line.replaceFirst("#.*", ""));
      if (source.matches()) {
        Matcher key = SIGNED_BY.matcher(requireNonNullElse(source.group("options"), ""));
        sources.add(
            new AptSource(
                urls(machine, source.group("uri")),
                source.group("suite"),
                key.find() ? key.group(1) : ""));
      }
    }
    return sources;
  }

  private static List<AptSource> deb822(Machine machine, String text) {
    List<AptSource> sources = new ArrayList<>();
    for (String stanza : BLANK_LINE.splitAsStream(text.replaceAll("(?m)^#.*\n?", "")).toList()) {
      Map<String, String> fields = fields(stanza);
      if (!Words.of(fields.getOrDefault("types", "")).contains("deb")
          || NO.contains(fields.getOrDefault("enabled", "").toLowerCase(Locale.ROOT))) {
        continue;
      }
      for (String uri : Words.of(fields.getOrDefault("uris", ""))) {
        for (String suite : Words.of(fields.getOrDefault("suites", ""))) {
          sources.add(
              new AptSource(urls(machine, uri), suite, fields.getOrDefault("signed-by", "")));
        }
      }
    }
    return sources;
  }

  private static Map<String, String> fields(String stanza) {
    Map<String, String> fields = new HashMap<>();
    for (String line : stanza.replaceAll("\n[ \t]+", " ").lines().toList()) {
      int colon = line.indexOf(':');
      if (colon > 0) {
        fields.put(
            line.substring(0, colon).strip().toLowerCase(Locale.ROOT),
            line.substring(colon + 1).strip());
      }
    }
    return fields;
  }

  private static List<Url> urls(Machine machine, String uri) {
    Matcher list = MIRROR_LIST.matcher(uri);
    return Url.parseAll(list.matches() ? machine.text(list.group(1)).replaceAll("#.*", "") : uri);
  }
}
