package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.http.Fields;
import dev.cubby.core.http.Peer;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Masking;
import dev.cubby.sdk.CubbyException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One TLS connection to a host that a secret is bound to, ended on both sides by the gateway. */
final class Interception {
  private static final Logger LOG = LoggerFactory.getLogger(Interception.class);
  private static final Duration HANDSHAKE = Duration.ofSeconds(10);
  private static final int PIECE_BYTES = 16 << 10;
  private static final int MAX_MASKED = 100;

  private static final Pattern UP_TO_FINAL_STATUS =
      Pattern.compile("(?:HTTP/1\\.1 1\\d\\d(?s:.*?)\r\n\r\n)?HTTP/1\\.[01] [2-9]\\d\\d.*\r\n");

  private final Destination destination;
  private final Supplier<List<Binding>> bindings;
  private final Set<String> inserted = new LinkedHashSet<>();
  private volatile Mask mask = Mask.NONE;
  private volatile boolean closing;

  /** {@code bindings} is asked for each request, so that a change holds at once. */
  Interception(Destination destination, Supplier<List<Binding>> bindings) {
    this.destination = destination;
    this.bindings = bindings;
  }

  /** Answers a sandbox's handshake in the server's place. */
  static SSLSocket accept(SocketChannel guest, SSLContext posing) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            posing
                .getSocketFactory()
                .createSocket(new ChannelSocket(guest), InputStream.nullInputStream(), true);
    ExternalHttp.preferChaCha(socket);
    socket.setHandshakeApplicationProtocolSelector(
        (_, offered) -> offered.contains("http/1.1") ? "http/1.1" : null);
    try (Deadline _ = new Deadline(HANDSHAKE, guest)) {
      socket.startHandshake();
    }
    return socket;
  }

  /**
   * Returns when the server has ended, or the connection is no longer wanted. The caller closes
   * both.
   */
  void join(SSLSocket guest, Socket server, Duration interval, BooleanSupplier wanted)
      throws IOException, InterruptedException {
    boolean agreed =
        guest.getSession() instanceof ExtendedSSLSession session
            && session.getRequestedServerNames().stream()
                .anyMatch(name ->
                    name instanceof SNIHostName host
                        && host.getAsciiName().equalsIgnoreCase(destination.host()));
    Peer client = new Peer(guest);
    Peer origin = new Peer(server);
    Thread.startVirtualThread(() -> {
      try {
        passRequests(client, origin, agreed);
      } catch (IOException | CubbyException e) {
        LOG.trace("The requests to {} have ended", destination, e);
        Wire.close(server::shutdownOutput); // The answer may still be to come.
      }
    });
    Thread responses = Thread.startVirtualThread(() -> passResponses(server, guest));
    while (!responses.join(interval) && wanted.getAsBoolean()) {
      LOG.trace("A connection to {} goes on", destination);
    }
  }

  /** Ends only by throwing. */
  void passRequests(Peer client, Peer origin, boolean agreed) throws IOException {
    while (true) {
      RequestHead request = client.readRequest();
      Swap.requirePlain(request);
      Fields fields = request.fields();
      long framing = fields.framing(0);
      if (agreed && remember(Swap.apply(request, destination, bindings.get()))) {
        fields.set("Accept-Encoding", "identity"); // A compressed response could not be masked.
      }
      if (fields.first("Upgrade") != null) {
        origin.write(request);
        origin.writeBody(client.body(Peer.UNTIL_CLOSED), false);
        throw new EOFException();
      }
      if (framing == 0) {
        origin.write(request);
      } else {
        // A server that does not expect a body reads it as a request, which could swallow the next
        // head with its secret. So none follows a body.
        closing = true;
        origin.write(
            new RequestHead(request.method(), request.target(), fields.set("Connection", "close")));
        origin.writeBody(client.body(framing), framing == Peer.CHUNKED);
        client.body(Peer.UNTIL_CLOSED).transferTo(OutputStream.nullOutputStream());
        throw new EOFException();
      }
    }
  }

  private boolean remember(List<String> values) throws ProtocolException {
    if (inserted.addAll(values)) {
      if (inserted.size() > MAX_MASKED) {
        throw new ProtocolException("Too many different logins on one connection");
      }
      mask = new Mask(List.of(), inserted);
    }
    return !values.isEmpty();
  }

  /**
   * Not every server says that it closes, and a client that is not told sends its next request in
   * vain.
   */
  private byte[] announcingTheEnd(byte[] piece) {
    if (!closing) {
      return piece;
    }
    String text = new String(piece, ISO_8859_1);
    Matcher status = UP_TO_FINAL_STATUS.matcher(text);
    if (!status.lookingAt()) {
      return piece;
    }
    closing = false;
    return (status.group() + "Connection: close\r\n" + text.substring(status.end()))
        .getBytes(ISO_8859_1);
  }

  /** A server may quote a key that it refuses. */
  private void passResponses(Socket server, SSLSocket guest) {
    Masking masking = new Masking();
    byte[] piece = new byte[PIECE_BYTES];
    try {
      for (int count; (count = server.getInputStream().read(piece)) >= 0; ) {
        guest
            .getOutputStream()
            .write(masking.take(mask, announcingTheEnd(Arrays.copyOf(piece, count))));
      }
      guest.shutdownOutput();
    } catch (IOException e) {
      LOG.trace("The responses from {} have ended", destination, e);
    }
  }
}
