package dev.cubby.core.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.settings.Settings;
import java.io.IOException;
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

  static void send(SocketChannel guest, Destination destination, String explanation)
      throws IOException {
    boolean mayBeHttp = !NEVER_PLAIN_HTTP.contains(destination.port());
    Greeting.answer(guest, mayBeHttp);
    if (!mayBeHttp) {
      return;
    }
    try (Deadline _ = new Deadline(PATIENCE, guest)) {
      String start = UTF_8.decode(Wire.read(guest, SNIFFED_BYTES)).toString();
      if (REQUEST.matcher(start).matches()) {
        String body =
            "Cubby refused the connection to %s: %s\n".formatted(destination, explanation);
        Wire.write(guest, head(body) + (start.startsWith("HEAD ") ? "" : body));
        guest.shutdownOutput();
        // Closing with the request unread would reset the connection and could lose the answer.
        ByteBuffer unread = ByteBuffer.allocate(4096);
        while (guest.read(unread) >= 0) {
          unread.clear();
        }
      }
    }
  }

  // Some tools, apt among them, show the status line and no body.
  private static String head(String body) {
    return """
    HTTP/1.1 403 Refused by Cubby (see %s)\r
    Content-Type: text/plain; charset=utf-8\r
    Content-Length: %d\r
    Connection: close\r
    \r
    """
        .formatted(Settings.EGRESS_ALLOW.key(), body.getBytes(UTF_8).length);
  }
}
