package dev.cubby.core.egress;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.http.Peer;
import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.MemorySocket;
import dev.cubby.fuzz.Target;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * A sandbox's requests to a host that a secret is bound to. However a server splits them into
 * lines, the value is only in a header of a request for that host, and never follows a body.
 */
public final class InterceptedRequestsTarget implements Target {
  private static final String VALUE = "the-value-of-the-secret";
  private static final List<Binding> BINDINGS = List.of(new Binding("$S", VALUE, List.of()));

  @Override
  public List<byte[]> seeds() {
    String get = "GET /$S HTTP/1.1\r\nHost: a.test\r\nX-Key: $S\r\nReferer: $S\r\n\r\n";
    String post = "POST / HTTP/1.1\r\nHost: a.test:443\r\nAuthorization: Basic dTokUw==\r\n";
    return Bytes.each(
        get + get.replace("a.test", "b.test"),
        post + "Content-Length: 2\r\n\r\n$S" + get,
        post + "Transfer-Encoding: chunked\r\n\r\n2;a=b\r\n$S\r\n0\r\nA: $S\r\n\r\n" + get,
        "GET / HTTP/1.1\r\nHost: a.test\r\nUpgrade: websocket\r\n\r\n" + get);
  }

  @Override
  public boolean run(byte[] input) throws IOException {
    // The fuzzer learns the value from comparisons, and a sandbox cannot.
    byte[] requests = Bytes.of(Bytes.text(input).replace("secret", "s"));
    MemorySocket server = new MemorySocket(new byte[0]);
    try {
      new Interception(new Destination("a.test", 443), () -> BINDINGS)
          .passRequests(new Peer(new MemorySocket(requests)), new Peer(server), true);
    } catch (IOException | CubbyException _) {
      // It ends in no other way.
    }
    String passed = Bytes.text(server.getOutputStream().toByteArray());
    check(passed);
    return !passed.isEmpty();
  }

  private static void check(String passed) {
    for (String rest = passed; !rest.isEmpty(); ) {
      int end = rest.indexOf("\r\n\r\n");
      String head = rest.substring(0, end);
      rest = rest.substring(end + 4);
      List<String> lines = List.of(head.toLowerCase(Locale.ROOT).split("\r\n", -1));
      assertThat(lines).allSatisfy(line -> assertThat(line).doesNotContain("\r", "\n", "\0"));
      assertThat(lines.getFirst()).doesNotContain(VALUE);
      if (head.contains(VALUE)) {
        assertThat(lines.getFirst()).matches("(?s)(?!trace )[a-z-]+ /.*");
        assertThat(lines.stream().filter(line -> line.startsWith("host:")))
            .singleElement()
            .isIn("host: a.test", "host: a.test:443");
      }
      if (lines.stream().anyMatch(InterceptedRequestsTarget::announcesMore)) {
        assertThat(rest).doesNotContain(VALUE);
        return;
      }
    }
  }

  private static boolean announcesMore(String line) {
    return line.matches("(?s)(upgrade:|transfer-encoding:|content-length:(?! 0+\\z)).*");
  }
}
