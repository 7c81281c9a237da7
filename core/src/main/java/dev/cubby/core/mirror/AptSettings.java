package dev.cubby.core.mirror;

import dev.cubby.core.settings.Installation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * This machine's apt sources and proxies. Sandboxes run a Debian release of their own, so they are
 * offered where Debian's archive is, and none of the machine's other sources.
 */
final class AptSettings implements ToolSettings {
  private static final String RELEASE = "trixie";
  private static final Url ARCHIVE = Url.of("http://deb.debian.org/debian");
  private static final Url SECURITY = Url.of("http://deb.debian.org/debian-security");
  private static final String DEBIAN_SUITE =
      "(buster|bullseye|bookworm|trixie|forky|duke|sid|(old)*stable|testing|unstable)";
  private static final Pattern PROXY = Pattern.compile("acquire::https?::proxy(::[\\w.-]+)?");

  private final List<AptSource> sources;
  private final List<Url> archive;
  private final List<Url> security;

  /** By option; empty says that a host is reached directly. */
  private final Map<String, Optional<Url>> proxies = new TreeMap<>();

  AptSettings(Machine machine) {
    sources = AptSource.readAll(machine);
    Optional<List<Url>> ownArchive = find(DEBIAN_SUITE, this::isDebianArchive);
    archive = ownArchive.orElse(List.of(ARCHIVE));
    // A machine with a mirror of the archive alone may have no way to reach Debian's own servers.
    security =
        find(DEBIAN_SUITE + "-security", source -> true)
            .orElse(ownArchive.isPresent() ? List.of() : List.of(SECURITY));
    AptConfiguration.read(machine)
        .forEach((option, value) -> {
          if (PROXY.matcher(option).matches()) {
            proxies.put(option, Url.parse(value));
          }
        });
  }

  Url archive() {
    return archive.getFirst();
  }

  @Override
  public List<Url> urls() {
    List<Url> urls = new ArrayList<>(archive);
    urls.addAll(security);
    sources.forEach(source -> urls.addAll(source.urls()));
    proxies.values().forEach(proxy -> proxy.ifPresent(urls::add));
    return urls;
  }

  @Override
  public Map<String, String> files(UnaryOperator<Url> view) {
    StringBuilder configuration = new StringBuilder();
    proxies.forEach((option, proxy) ->
        configuration.append(
            "%s \"%s\";\n".formatted(option, proxy.map(view).map(Url::toString).orElse("DIRECT"))));
    String stanzas =
        stanza("debian.list", RELEASE + " " + RELEASE + "-updates")
            + (security.isEmpty()
                ? ""
                : "\n" + stanza("debian-security.list", RELEASE + "-security"));
    return Map.of(
        "apt/apt.conf", configuration.toString(),
        "apt/debian.sources", stanzas,
        "apt/debian.list", mirrorList(archive, view),
        "apt/debian-security.list", mirrorList(security, view));
  }

  private Optional<List<Url>> find(String suitePattern, Predicate<AptSource> test) {
    return sources.stream()
        .filter(source -> source.suite().matches(suitePattern) && test.test(source))
        .min(Comparator.comparing(source -> !hasUpdates(source)))
        .map(AptSource::urls);
  }

  /** Vendors also name their suites after Debian's releases, so the suite alone does not tell. */
  private boolean isDebianArchive(AptSource source) {
    return hasUpdates(source)
        || source.signedBy().contains("debian-archive-")
        || (source.signedBy().isEmpty()
            && !source.suite().equals("stable")
            && source.urls().getFirst().path().matches(".*/debian[\\w-]*/?"));
  }

  private boolean hasUpdates(AptSource source) {
    return sources.stream()
        .anyMatch(other ->
            other.urls().equals(source.urls())
                && other.suite().equals(source.suite() + "-updates"));
  }

  // Going through a mirror list keeps the mirror's name out of the names of apt's package lists, so
  // those in an image stay valid wherever it runs.
  private static String stanza(String mirrorList, String suites) {
    return """
    Types: deb
    URIs: mirror+file:%s/apt/%s
    Suites: %s
    Components: main
    Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg
    """
        .formatted(Installation.SHARED_IN_SANDBOX, mirrorList, suites);
  }

  private static String mirrorList(List<Url> urls, UnaryOperator<Url> view) {
    return urls.stream().map(url -> view.apply(url) + "\n").collect(Collectors.joining());
  }
}
