package dev.cubby.core.preview;

import static java.io.OutputStream.nullOutputStream;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.http.Fields;
import dev.cubby.core.http.Peer;
import dev.cubby.core.http.ResponseHead;
import dev.cubby.core.service.ServiceRow;
import dev.cubby.core.service.Spec;
import dev.cubby.fuzz.Bytes;
import dev.cubby.fuzz.MemorySocket;
import dev.cubby.fuzz.Target;
import dev.cubby.sdk.SandboxStatus;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * An app's response on its way to a browser. Its framing does not go on, and no cookie does that is
 * Cubby's or names a domain, read as a browser reads it.
 */
public final class PreviewedResponseTarget implements Target {
  private static final String ORIGIN = "https://app.preview.test";
  private static final Spec SPEC =
      new Spec("web", 80, 80, new Spec.Look(true, true, false), null, null, null, null);
  private static final ServiceRow SERVICE =
      new ServiceRow(null, null, SPEC, 0, null, null, null, SandboxStatus.READY, null, null);

  @Override
  @SuppressWarnings("StringConcatToTextBlock") // Each CR would still need its escape.
  public List<byte[]> seeds() {
    return Bytes.each(
        "HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n"
            + "Set-Cookie: a=b; Domain=preview.test; Secure; SameSite=Lax; domain\r\n"
            + "Set-Cookie: __Host-cubby_pass=c\r\nClear-Site-Data: \"cache\"\r\n\r\nab",
        "HTTP/1.0 302\r\nLocation: http://localhost:80/a\r\nX-Frame-Options: deny\r\n"
            + "Access-Control-Allow-Origin: http://127.0.0.1\r\n\r\nab",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Security-Policy: default-src"
            + " 'none'; frame-ancestors 'self', script-src 'strict-dynamic'; trusted-types a\r\n"
            + "\r\n2;a=b\r\nab\r\n0\r\nA: b\r\n\r\n");
  }

  @Override
  public boolean run(byte[] input) {
    try (Peer app = new Peer(new MemorySocket(input))) {
      ResponseHead head = app.readResponse();
      for (Doors.Kind kind : List.of(Doors.Kind.ANYONE, Doors.Kind.GUEST)) {
        Preview preview = new Preview(new Doors.Door("", SERVICE, kind), ORIGIN, false, null);
        Forwarding.towardsBrowser(preview, head.fields()).forEach(PreviewedResponseTarget::check);
      }
      long framing = head.fields().framing(Peer.UNTIL_CLOSED);
      long length = app.body(framing).transferTo(nullOutputStream());
      assertThat(framing < 0 || length == framing).as("a body has its stated length").isTrue();
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  private static void check(Fields.Field field) {
    assertThat(field.is("Content-Length") || field.is("Transfer-Encoding")).isFalse();
    if (field.is("Content-Security-Policy")) {
      assertThat(Policies.admitScript(field.value(), ORIGIN)).doesNotContain("\n");
    }
    if (field.is("Set-Cookie")) {
      // Jetty writes a space in place of a control character, and browsers trim spaces.
      String[] parts =
          field.value().toLowerCase(Locale.ROOT).replaceAll("[\\x00-\\x1f]", " ").split(";", -1);
      assertThat(parts[0]).doesNotMatch("(?s) *=? *(__host-|__secure-)?cubby_.*");
      for (int at = 1; at < parts.length; at++) {
        assertThat(parts[at]).doesNotMatch("(?s) *domain *=.*");
      }
    }
  }
}
