package dev.cubby.core.egress;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/**
 * Sends HTTP requests, one at a time, each to the addresses that {@link Outbound} judged. The JDK's
 * client cannot be told which address to dial. It follows no redirect, and repeats nothing.
 */
public final class JudgedClient implements AutoCloseable {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(15);
  private static final int MAX_ADDRESSES = 4;
  private static final Http1Config BOUNDS =
      Http1Config.custom().setMaxLineLength(32 << 10).setMaxHeaderCount(100).build();

  private final CloseableHttpClient http;
  private Outbound.Way way = new Outbound.Direct(List.of());

  /** {@code silence} is how long a server may send nothing. */
  public JudgedClient(TlsSocketStrategy tls, Duration silence) {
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
                            .setSocketTimeout(Timeout.of(silence))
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

  public static int port(URI uri) {
    return uri.getPort() >= 0 ? uri.getPort() : isSecure(uri) ? 443 : 80;
  }

  /**
   * Returns once the head of the response has come. {@code judged} is not {@link Outbound.Closed}.
   */
  public ClassicHttpResponse send(ClassicHttpRequest request, Outbound.Way judged)
      throws IOException {
    way = judged;
    return http.executeOpen(null, request, null);
  }

  /** Ends whatever is in progress. Safe from any thread. */
  @Override
  public void close() {
    http.close(CloseMode.IMMEDIATE);
  }

  private static boolean isSecure(URI uri) {
    return "https".equalsIgnoreCase(uri.getScheme());
  }

  private HttpRoute route(HttpHost target) {
    URI uri = URI.create(target.toURI());
    HttpHost complete = new HttpHost(target.getSchemeName(), target.getHostName(), port(uri));
    return way instanceof Outbound.Proxied(String host, int port)
        ? new HttpRoute(complete, null, new HttpHost(host, port), isSecure(uri))
        : new HttpRoute(complete, null, isSecure(uri));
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
