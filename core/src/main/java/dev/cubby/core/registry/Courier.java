package dev.cubby.core.registry;

import dev.cubby.core.egress.Outbound;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * Carries one pull's requests, one at a time, each to the addresses that its {@link Guard} judged.
 * The JDK's client cannot be told which address to dial.
 */
final class Courier implements AutoCloseable {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);
  private static final Duration SILENCE = Duration.ofSeconds(60);
  private static final int MAX_REDIRECTS = 5;
  private static final int MAX_ADDRESSES = 4;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
  private static final Http1Config BOUNDS =
      Http1Config.custom().setMaxLineLength(32 << 10).setMaxHeaderCount(100).build();

  /** Says how to reach a URL, or throws. */
  interface Admission {
    Outbound.Way admit(URI uri) throws IOException;
  }

  private final Admission guard;
  private final CloseableHttpClient http;
  private Outbound.Way way = new Outbound.Direct(List.of());

  Courier(Admission guard, TlsSocketStrategy tls) {
    this.guard = guard;
    this.http =
        HttpClients.custom()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    .setDnsResolver(new Judged())
                    .setTlsSocketStrategy(tls)
                    .setConnectionFactory(
                        ManagedHttpClientConnectionFactory.builder().http1Config(BOUNDS).build())
                    .setDefaultConnectionConfig(
                        ConnectionConfig.custom()
                            .setConnectTimeout(Timeout.of(CONNECT_TIMEOUT))
                            .setSocketTimeout(Timeout.of(SILENCE))
                            .setValidateAfterInactivity(TimeValue.ZERO_MILLISECONDS)
                            .build())
                    .build())
            .setRoutePlanner((target, _) -> route(target))
            .setDefaultRequestConfig(
                RequestConfig.custom()
                    .setAuthenticationEnabled(false)
                    .setProtocolUpgradeEnabled(false)
                    .build())
            .setUserAgent("cubby")
            .disableAutomaticRetries()
            .disableContentCompression()
            .disableCookieManagement()
            .disableRedirectHandling()
            .build();
  }

  /**
   * Sends a request and follows its redirects.
   *
   * @param credentials adds what only the origin of {@code first} may see
   */
  Reply send(String method, URI first, String accept, Consumer<HttpUriRequestBase> credentials)
      throws IOException {
    URI uri = first;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      boolean home = sameOrigin(uri, first);
      HttpUriRequestBase request = new HttpUriRequestBase(home ? method : "GET", uri);
      request.setHeader("Accept", accept);
      if (home) {
        credentials.accept(request);
      }
      way = guard.admit(uri);
      Reply reply = new Reply(uri, request, http.executeOpen(null, request, null));
      List<String> locations = reply.headers("Location");
      if (!REDIRECTS.contains(reply.status()) || locations.isEmpty()) {
        return reply;
      }
      reply.close();
      uri = resolve(uri, locations.getFirst());
    }
    throw misled(first, "redirects more than %d times".formatted(MAX_REDIRECTS));
  }

  /** Ends whatever is in progress. Safe from any thread. */
  @Override
  public void close() {
    http.close(CloseMode.IMMEDIATE);
  }

  static boolean sameOrigin(URI one, URI other) {
    return Address.isPlain(one) == Address.isPlain(other)
        && Address.endpoint(one).equals(Address.endpoint(other));
  }

  /** A URL that a server gave, which is never repeated: it may hold a signature. */
  static URI resolve(URI base, String link) {
    try {
      URI target = base.resolve(link);
      if (Address.isUsable(target)) {
        return target;
      }
    } catch (IllegalArgumentException _) {
      // Said below.
    }
    throw misled(base, "points to something that is no plain http or https URL");
  }

  static CubbyException unreachable(URI uri, IOException failure) {
    String endpoint = Address.endpoint(uri);
    String next = "Check the name and this machine's network (egress.proxy), then pull again.";
    String reason =
        switch (failure) {
          case UnknownHostException e ->
              "%s has no address".formatted(Texts.abbreviate(String.valueOf(e.getMessage()), 100));
          case ConnectException _ -> "the connection was refused, or has no route";
          case InterruptedIOException _ -> "it took too long to answer";
          // The JDK has no exception of its own for an answer that is no TLS record.
          case SSLException e
              when String.valueOf(e.getMessage()).matches("(?i).*unrecognized SSL message.*") -> {
            next =
                "The owner can allow that by adding http://%s to the setting image.private-registries."
                    .formatted(endpoint);
            yield "it speaks plain HTTP, with no TLS";
          }
          case SSLException e -> {
            next =
                "If its certificate is a company's, add the authority to this machine and restart"
                    + " Cubby. If it has no TLS, the owner can add http://%s to the setting"
                        .formatted(endpoint)
                    + " image.private-registries.";
            yield "TLS failed (%s)"
                .formatted(Texts.abbreviate(String.valueOf(e.getMessage()), 200));
          }
          default -> "the connection broke, and its answer is cut short";
        };
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "Cubby could not pull from %s: %s.".formatted(endpoint, reason),
        next,
        failure);
  }

  static CubbyException misled(URI uri, String fault) {
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "%s %s.".formatted(Address.endpoint(uri), fault),
        "Check that it is a working OCI registry, then pull again.");
  }

  private HttpRoute route(HttpHost target) {
    URI uri = URI.create(target.toURI());
    HttpHost complete =
        new HttpHost(target.getSchemeName(), target.getHostName(), Address.port(uri));
    boolean secure = !Address.isPlain(uri);
    return way instanceof Outbound.Proxied(String host, int port)
        ? new HttpRoute(complete, null, new HttpHost(host, port), secure)
        : new HttpRoute(complete, null, secure);
  }

  private final class Judged implements DnsResolver {
    /** Behind a proxy, the only name that is asked for is the proxy's. */
    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
      return way instanceof Outbound.Direct(List<InetAddress> addresses)
          ? addresses.stream().limit(MAX_ADDRESSES).toArray(InetAddress[]::new)
          : InetAddress.getAllByName(host);
    }

    @Override
    public String resolveCanonicalHostname(String host) {
      return host;
    }
  }
}
