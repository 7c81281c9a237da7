package dev.cubby.core.oauth;

import com.nimbusds.oauth2.sdk.OAuth2Error;
import dev.cubby.core.egress.JudgedClient;
import dev.cubby.core.link.PublicUrl;
import dev.cubby.core.project.AccessTokens;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a token can be bound to (RFC 8707): one toolset, the REST API or the whole server. */
public final class Resources {
  public static final String REST = "/v1";

  private static final List<String> PATHS =
      List.of("/mcp", "/mcp/shell", "/mcp/jobs", REST, AccessTokens.WHOLE_SERVER);

  private final URI issuer;
  private final List<URI> origins = new ArrayList<>();

  Resources(Settings settings) {
    issuer = PublicUrl.of(settings);
    origins.add(issuer);
    for (String host : List.of("localhost", "127.0.0.1", "[::1]")) {
      origins.add(URI.create("http://%s:%d".formatted(host, settings.get(Settings.PORT))));
    }
  }

  public URI issuer() {
    return issuer;
  }

  public boolean has(String path) {
    return PATHS.contains(path);
  }

  /**
   * The origin under which a client knows the server. Clients compare it with the URL that they
   * were given, which on this machine may not be the public one.
   */
  public URI origin(@Nullable String hostHeader) {
    return origins.stream()
        .filter(each -> each.getRawAuthority().equalsIgnoreCase(hostHeader))
        .findFirst()
        .orElse(issuer);
  }

  /** The audience of what a client asked for; null if it named nothing. */
  @Nullable String audience(@Nullable List<URI> asked) {
    if (asked == null || asked.isEmpty()) {
      return null;
    }
    URI resource = asked.getFirst();
    String path = String.valueOf(resource.getRawPath()).replaceFirst("/$", "");
    if (asked.size() > 1
        || !has(path)
        || origins.stream().noneMatch(origin -> same(origin, resource))) {
      throw new Refused(
          OAuth2Error.INVALID_TARGET,
          "The resource %s is not this server's, which is at %s. Behind a tunnel or proxy, the owner must set public-url to the URL that apps use."
              .formatted(Texts.abbreviate(resource.toString(), 200), issuer));
    }
    return path;
  }

  private static boolean same(URI origin, URI resource) {
    return origin.getScheme().equalsIgnoreCase(resource.getScheme())
        && origin.getHost().equalsIgnoreCase(resource.getHost())
        && JudgedClient.port(origin) == JudgedClient.port(resource);
  }
}
