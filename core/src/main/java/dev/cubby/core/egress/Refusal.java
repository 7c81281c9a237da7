package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.settings.Settings;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns a connection away, saying why if the program behind it speaks plain HTTP. */
final class Refusal {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Set<Integer> NEVER_PLAIN_HTTP = Set.of(22, 443);
  private static final Pattern REQUEST = Pattern.compile("(?s)[A-Z]{3,7} [/*h].*");
  private static final int SNIFFED_BYTES = 9;

  private Refusal() {}

  /** For a destination that the rules forbid. */
  static void send(SocketChannel guest, Destination destination, String explanation)
      throws IOException {
    if (NEVER_PLAIN_HTTP.contains(destination.port())) {
      Greeting.answer(guest, false);
    } else {
      sendAsHttp(guest, destination, explanation);
    }
  }

  /** As {@link #send}, whatever the destination's port. */
  static void sendAsHttp(SocketChannel guest, Destination destination, String explanation)
      throws IOException {
    // Some tools, apt among them, show the status line and no body.
    explain(
        guest,
        "403 Refused by Cubby (see %s)"
            .formatted(
                explanation.contains(Settings.EGRESS_ALLOW.key())
                    ? Settings.EGRESS_ALLOW.key()
                    : "its egress rules"),
        "Cubby refused the connection to %s: %s\n".formatted(destination, explanation));
  }

  /** For a service that does not answer. */
  static void fail(SocketChannel guest, Destination destination, String explanation)
      throws IOException {
    explain(
        guest,
        "502 Bad Gateway",
        "Cubby could not connect to %s: %s\n".formatted(destination, explanation));
  }

  /** As {@link #fail}, on a connection whose TLS the gateway has ended. */
  static void failWithin(
      SocketChannel guest, Socket secured, Destination destination, String explanation)
      throws IOException {
    String body = "Cubby could not connect to %s: %s\n".formatted(destination, explanation);
    try (Deadline _ = new Deadline(PATIENCE, guest)) {
      secured.getOutputStream().write((head("502 Bad Gateway", body) + body).getBytes(UTF_8));
      secured.shutdownOutput();
      secured.getInputStream().transferTo(OutputStream.nullOutputStream());
    }
  }

  private static void explain(SocketChannel guest, String status, String body) throws IOException {
    Greeting.answer(guest, true);
    try (Deadline _ = new Deadline(PATIENCE, guest)) {
      String start = UTF_8.decode(Wire.read(guest, SNIFFED_BYTES)).toString();
      if (REQUEST.matcher(start).matches()) {
        Wire.write(guest, head(status, body) + (start.startsWith("HEAD ") ? "" : body));
        guest.shutdownOutput();
        // Closing with the request unread would reset the connection and could lose the answer.
        ByteBuffer unread = ByteBuffer.allocate(4096);
        while (guest.read(unread) >= 0) {
          unread.clear();
        }
      }
    }
  }

  private static String head(String status, String body) {
    return """
    HTTP/1.1 %s\r
    Content-Type: text/plain; charset=utf-8\r
    Content-Length: %d\r
    Connection: close\r
    \r
    """
        .formatted(status, body.getBytes(UTF_8).length);
  }
}
