package dev.cubby.server.http;

import dev.cubby.core.http.Peer;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.settings.TlsIdentity;
import java.time.Duration;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** Makes the server's listening ports, all alike. */
final class Connectors {
  private static final Duration IDLE_CONNECTION = Duration.ofMinutes(5);

  private final Server jetty;
  private final String host;
  private final HttpConfiguration http = new HttpConfiguration();
  private final SslContextFactory.@Nullable Server tls;

  Connectors(Server jetty, Settings settings, @Nullable TlsIdentity identity) {
    this.jetty = jetty;
    this.host = settings.get(Settings.LISTEN);
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(32 << 10);
    http.setMaxResponseHeaderSize(2 * Peer.MAX_HEAD_BYTES);
    http.setInputBufferSize(64 << 10);
    http.setHeaderCacheCaseSensitive(true);
    // What a previewed app makes of a path is its own affair. The gate is stricter with Cubby's.
    http.setUriCompliance(UriCompliance.UNSAFE);
    if (identity == null) {
      tls = null;
    } else {
      tls = new SslContextFactory.Server();
      tls.setSslContext(identity.context());
      http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    }
  }

  /** With TLS, a port also takes plain HTTP, which {@link PlainGuard} keeps to this machine. */
  ServerConnector on(int port) {
    HttpConnectionFactory plain = new HttpConnectionFactory(http);
    ServerConnector connector =
        tls == null
            ? new ServerConnector(jetty, 0, 1, plain)
            : new ServerConnector(
                jetty,
                0,
                1,
                new DetectorConnectionFactory(new SslConnectionFactory(tls, plain.getProtocol())),
                plain);
    connector.setHost(host);
    connector.setPort(port);
    connector.setAcceptQueueSize(1024);
    connector.setIdleTimeout(IDLE_CONNECTION.toMillis());
    return connector;
  }
}
