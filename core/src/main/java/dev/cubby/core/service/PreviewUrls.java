package dev.cubby.core.service;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.link.PublicUrl;
import dev.cubby.core.settings.PreviewDomain;
import dev.cubby.core.settings.Settings;
import java.net.URI;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes previews' URLs, and reads the key out of a host name. */
public final class PreviewUrls {
  /**
   * Where a preview has a port and no name of its own, its URL carries the key in this parameter.
   */
  public static final String KEY_PARAMETER = "cubby_key";

  private static final String LOCAL = ".localhost";

  private final Settings settings;
  private final Optional<String> publicHost;
  private final @Nullable URI domain;
  private final boolean byPort;
  private final String portScheme;
  private final String portHost;

  /** That of a tunnel to this server, if callers come through one. */
  private final int localPort;

  /**
   * A host name of previews.
   *
   * @param origin null if it is to be taken from the request, as that of a name under localhost is
   */
  public record Named(String key, @Nullable String origin) {}

  PreviewUrls(Settings settings, PreviewPorts ports) {
    this.settings = settings;
    this.localPort =
        settings
            .get(Settings.PUBLIC_URL)
            .filter(url ->
                url.getScheme().equals("http")
                    && url.getPort() > 0
                    && Specs.LOOPBACK.matcher(url.getHost()).matches())
            .map(URI::getPort)
            .orElse(settings.get(Settings.PORT));
    this.publicHost = settings.get(Settings.PUBLIC_URL).map(URI::getHost);
    this.domain = settings.get(Settings.PREVIEW_DOMAIN).map(this::resolve).orElse(null);
    this.byPort = !ports.wanted().isEmpty();
    this.portScheme = settings.get(Settings.TLS_CERTIFICATE).isEmpty() ? "http" : "https";
    this.portHost = PublicUrl.forPeople(settings).getHost();
  }

  /** Empty unless a Host header names a preview, known or not. */
  public Optional<Named> read(String authority) {
    int colon = authority.lastIndexOf(':');
    String host = (colon < 0 ? authority : authority.substring(0, colon)).toLowerCase(Locale.ROOT);
    int dot = host.indexOf('.');
    if (dot < 1 || host.equals(publicHost.orElse(null))) {
      return Optional.empty();
    }
    String key = host.substring(0, dot);
    if (domain != null && host.substring(dot + 1).equals(domain.getHost())) {
      return Optional.of(new Named(key, underDomain(domain, key)));
    }
    return host.substring(dot).equals(LOCAL) ? Optional.of(new Named(key, null)) : Optional.empty();
  }

  /** What follows the key and its dot in the host of a preview that has a name. */
  public String parentAuthority() {
    return domain == null ? LOCAL.substring(1) + ":" + localPort : domain.getRawAuthority();
  }

  /** Whether callers come from other machines, where a name under localhost leads nowhere. */
  public boolean areOutOfReach() {
    return domain == null
        && !byPort
        && publicHost.filter(host -> !Specs.LOOPBACK.matcher(host).matches()).isPresent();
  }

  /** Null if it has no preview, or no port for one. */
  @Nullable String of(ServiceRow service) {
    return service.previewKey() == null ? null : of(service, service.previewKey());
  }

  /** Likewise, under another of its keys. */
  public @Nullable String of(ServiceRow service, String key) {
    if (service.previewKey() == null || (byPort && service.previewPort() == null)) {
      return null;
    }
    if (domain != null) {
      return underDomain(domain, key) + "/";
    }
    return byPort
        ? "%s://%s:%d/?%s=%s"
            .formatted(portScheme, portHost, service.previewPort(), KEY_PARAMETER, key)
        : "http://%s%s:%d/".formatted(key, LOCAL, localPort);
  }

  private static String underDomain(URI domain, String key) {
    return domain.getScheme() + "://" + key + "." + domain.getRawAuthority();
  }

  private URI resolve(PreviewDomain typed) {
    URI own = PublicUrl.of(settings);
    String scheme = requireNonNullElse(typed.scheme(), own.getScheme());
    int port = typed.port() < 0 && typed.scheme() == null ? own.getPort() : typed.port();
    boolean implied = port < 0 || port == (scheme.equals("https") ? 443 : 80);
    return URI.create(scheme + "://" + typed.name() + (implied ? "" : ":" + port));
  }
}
