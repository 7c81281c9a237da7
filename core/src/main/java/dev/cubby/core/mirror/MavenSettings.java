package dev.cubby.core.mirror;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** This machine's Maven mirrors, and the repositories of its active profiles. */
final class MavenSettings implements ToolSettings {
  static final String FILE = "maven-settings.xml";

  private static final List<Url> CENTRAL =
      List.of(Url.of("https://repo.maven.apache.org/"), Url.of("https://repo1.maven.org/"));
  private static final Pattern REPOSITORY_IDS = Pattern.compile("[\\w.*!:, -]{1,1000}");

  /** For a mirror, the pattern of repositories that it stands in for; otherwise their own id. */
  private record Repository(String ids, Url url) {}

  private final Set<Repository> mirrors = new LinkedHashSet<>();
  private final Set<Repository> repositories = new LinkedHashSet<>();
  private final Set<Repository> pluginRepositories = new LinkedHashSet<>();

  MavenSettings(Machine machine) {
    String global =
        machine
            .variable("MAVEN_HOME")
            .or(() -> machine.variable("M2_HOME"))
            .map(home -> home + "/conf")
            .orElse("/etc/maven");
    for (String folder : List.of("~/.m2", global)) {
      parse(machine.text(folder + "/settings.xml")).ifPresent(this::read);
    }
  }

  @Override
  public List<Url> urls() {
    List<Url> urls = new ArrayList<>();
    Stream.of(mirrors, repositories, pluginRepositories)
        .flatMap(Set::stream)
        .forEach(repository -> urls.add(repository.url()));
    if (mirrors.stream().noneMatch(MavenSettings::replacesCentral)) {
      urls.addAll(CENTRAL);
    }
    return urls;
  }

  @Override
  public Map<String, String> files(UnaryOperator<Url> view) {
    if (mirrors.isEmpty() && repositories.isEmpty() && pluginRepositories.isEmpty()) {
      return Map.of();
    }
    StringBuilder mirrorElements = new StringBuilder();
    int number = 0;
    for (Repository mirror : mirrors) {
      mirrorElements.append(
          "\n    <mirror><id>host-%d</id><mirrorOf>%s</mirrorOf><url>%s</url></mirror>"
              .formatted(++number, mirror.ids(), view.apply(mirror.url())));
    }
    // This file takes the place of Maven's own, so it repeats that one's ban on plain HTTP.
    return Map.of(
        FILE,
        """
        <settings>
          <mirrors>%s
            <mirror>
              <id>maven-default-http-blocker</id>
              <mirrorOf>external:http:*</mirrorOf>
              <url>http://0.0.0.0/</url>
              <blocked>true</blocked>
            </mirror>
          </mirrors>
          <profiles>
            <profile>
              <id>host</id>
              <repositories>%s</repositories>
              <pluginRepositories>%s</pluginRepositories>
            </profile>
          </profiles>
          <activeProfiles><activeProfile>host</activeProfile></activeProfiles>
        </settings>
        """
            .formatted(
                mirrorElements,
                elements("repository", repositories, view),
                elements("pluginRepository", pluginRepositories, view)));
  }

  private void read(Element settings) {
    children(settings, "mirrors", "mirror")
        .filter(mirror -> !text(mirror, "blocked").equalsIgnoreCase("true"))
        .forEach(mirror -> repository(mirror, "mirrorOf").ifPresent(mirrors::add));
    List<String> active =
        children(settings, "activeProfiles", "activeProfile").map(id -> text(id)).toList();
    for (Element profile : children(settings, "profiles", "profile").toList()) {
      if (active.contains(text(profile, "id"))
          || text(profile, "activation", "activeByDefault").equalsIgnoreCase("true")) {
        children(profile, "repositories", "repository")
            .forEach(element -> repository(element, "id").ifPresent(repositories::add));
        children(profile, "pluginRepositories", "pluginRepository")
            .forEach(element -> repository(element, "id").ifPresent(pluginRepositories::add));
      }
    }
  }

  private static boolean replacesCentral(Repository mirror) {
    List<String> ids = Words.of(mirror.ids().replace(',', ' '));
    return !ids.contains("!central")
        && !Collections.disjoint(ids, List.of("central", "*", "external:*"));
  }

  private static Optional<Repository> repository(Element element, String idsTag) {
    String ids = text(element, idsTag);
    return Url.parse(text(element, "url"))
        .filter(url -> REPOSITORY_IDS.matcher(ids).matches())
        .map(url -> new Repository(ids, url));
  }

  private static String elements(String tag, Set<Repository> all, UnaryOperator<Url> view) {
    return all.stream()
        .map(one ->
            "<%s><id>%s</id><url>%s</url></%s>"
                .formatted(tag, one.ids(), view.apply(one.url()), tag))
        .collect(Collectors.joining());
  }

  private static Optional<Element> parse(String xml) {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      DocumentBuilder builder = factory.newDocumentBuilder();
      // The standard handler prints what it cannot parse, which may be part of a password.
      builder.setErrorHandler(new DefaultHandler());
      return Optional.of(
          builder.parse(new InputSource(new StringReader(xml.strip()))).getDocumentElement());
    } catch (IOException | ParserConfigurationException | SAXException e) {
      return Optional.empty();
    }
  }

  private static Stream<Element> children(Element parent, String... path) {
    Stream<Element> found = Stream.of(parent);
    for (String tag : path) {
      found =
          found
              .flatMap(element ->
                  Stream.iterate(element.getFirstChild(), Objects::nonNull, Node::getNextSibling))
              .filter(node -> node instanceof Element && node.getNodeName().equals(tag))
              .map(Element.class::cast);
    }
    return found;
  }

  private static String text(Element parent, String... path) {
    return children(parent, path)
        .findFirst()
        .map(found -> found.getTextContent().strip())
        .orElse("");
  }
}
