package dev.cubby.core.egress;

import dev.cubby.core.http.Fields;
import dev.cubby.core.http.Peer;
import dev.cubby.core.http.RequestHead;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Comparator;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes a sandbox's plain HTTP on to an external URL. Requests get that URL's host and path;
 * responses come back untouched.
 */
final class ExternalHttp {
  private static final Logger LOG = LoggerFactory.getLogger(ExternalHttp.class);
  private static final Duration HANDSHAKE = Duration.ofSeconds(10);

  private ExternalHttp() {}

  /** Speaks TLS on an open connection, once the server has proved to be {@code host}. */
  static Socket secure(SocketChannel server, Destination destination, SSLContext tls)
      throws IOException {
    SSLSocket socket =
        (SSLSocket)
            tls.getSocketFactory()
                .createSocket(server.socket(), destination.host(), destination.port(), true);
    preferChaCha(socket);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    try (Deadline _ = new Deadline(HANDSHAKE, server)) {
      socket.startHandshake();
    }
    return socket;
  }

  /** The server's JVM has only the quick compiler, with which AES is several times slower. */
  static void preferChaCha(SSLSocket socket) {
    socket.setEnabledCipherSuites(
        Stream.of(socket.getEnabledCipherSuites())
            .sorted(Comparator.comparing(suite -> !suite.contains("CHACHA20")))
            .toArray(String[]::new));
  }

  /**
   * Returns when the server has ended, or the connection is no longer wanted. The caller closes
   * both.
   */
  static void join(
      SocketChannel guest, Socket server, URI url, Duration interval, BooleanSupplier wanted)
      throws IOException, InterruptedException {
    Peer client = new Peer(guest);
    Peer origin = new Peer(server);
    Thread.startVirtualThread(() -> {
      passRequests(client, origin, url);
      // The answer may still be to come, or have come early.
      Wire.close(server::shutdownOutput);
    });
    Thread responses = Thread.startVirtualThread(() -> passResponses(origin, client));
    while (!responses.join(interval) && wanted.getAsBoolean()) {
      LOG.trace("A connection to {} goes on", url);
    }
  }

  private static void passRequests(Peer client, Peer origin, URI url) {
    try {
      while (true) {
        RequestHead request = client.readRequest();
        Fields fields = request.fields().set("Host", url.getRawAuthority());
        if (fields.lowerCase("Upgrade").equals("h2c")) {
          fields.remove("Upgrade").remove("HTTP2-Settings").remove("Connection");
        }
        origin.write(
            new RequestHead(request.method(), url.getRawPath() + request.target(), fields));
        long framing = fields.first("Upgrade") == null ? fields.framing(0) : Peer.UNTIL_CLOSED;
        origin.writeBody(client.body(framing), framing == Peer.CHUNKED);
      }
    } catch (IOException e) {
      LOG.trace("The requests to {} have ended", url, e);
    }
  }

  private static void passResponses(Peer origin, Peer client) {
    try {
      client.writeBody(origin.body(Peer.UNTIL_CLOSED), false);
    } catch (IOException e) {
      LOG.trace("The responses have ended", e);
    }
  }
}
