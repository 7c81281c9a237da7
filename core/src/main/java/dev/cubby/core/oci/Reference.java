package dev.cubby.core.oci;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An image's name, read as Docker reads it.
 *
 * @param registry a host with an optional port; {@link #HUB} if none was written
 * @param version a tag, or a manifest's digest
 */
public record Reference(String registry, String repository, String version) {
  public static final String HUB = "docker.io";

  private static final int MAX_LENGTH = 300;
  private static final String OFFICIAL = "library/";
  private static final Set<String> HUB_NAMES =
      Set.of(HUB, "index.docker.io", "registry-1.docker.io");
  private static final String LABEL = "[a-z0-9](?:[a-z0-9-]*[a-z0-9])?";
  private static final String WORD = "[a-z0-9]+(?:(?:\\.|__?|-+)[a-z0-9]+)*";
  private static final Pattern HOST =
      Pattern.compile("(?:%1$s(?:\\.%1$s)*|\\[[0-9a-f:.]+])(?::[1-9]\\d{0,4})?".formatted(LABEL));
  private static final Pattern REST =
      Pattern.compile(
          "(%1$s(?:/%1$s)*)(?::(\\w[\\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?".formatted(WORD),
          Pattern.CASE_INSENSITIVE);

  /** Only a tag's letter case matters. Beside a digest, a tag is dropped. */
  public static Optional<Reference> parse(String typed) {
    String text = typed.strip().replaceFirst("^docker://", "");
    if (text.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    boolean hosted = beginsWithHost(text);
    int slash = text.indexOf('/');
    String registry = hosted ? registryName(text.substring(0, slash)) : HUB;
    Matcher rest = REST.matcher(hosted ? text.substring(slash + 1) : text);
    if (!HOST.matcher(registry).matches() || !rest.matches()) {
      return Optional.empty();
    }
    String repository = lower(rest.group(1));
    return Optional.of(
        new Reference(
            registry,
            registry.equals(HUB) && !repository.contains("/") ? OFFICIAL + repository : repository,
            rest.group(3) != null
                ? lower(rest.group(3))
                : Optional.ofNullable(rest.group(2)).orElse("latest")));
  }

  public static Reference of(String typed) {
    return parse(typed)
        .orElseThrow(() ->
            CubbyException.invalid(
                "\"%s\" cannot name an image.".formatted(Texts.abbreviate(typed, 100)),
                "Write it as Docker does, with no https://: python:3.13, ghcr.io/owner/app:v1 or"
                    + " app@sha256:…"));
  }

  /** One spelling for each registry. */
  public static String registryName(String host) {
    return HUB_NAMES.contains(lower(host)) ? HUB : lower(host);
  }

  public boolean isPinned() {
    return version.contains(":");
  }

  /** The shortest form that has the version and reads back as this. */
  @Override
  public String toString() {
    String name =
        registry.equals(HUB) && !beginsWithHost(repository)
            ? repository.replaceFirst("^" + OFFICIAL + "(?=[^/]*$)", "")
            : registry + "/" + repository;
    return name + (isPinned() ? "@" : ":") + version;
  }

  private static boolean beginsWithHost(String text) {
    return lower(text).matches("(?s)([^/]*[.:][^/]*|localhost)/.*");
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
