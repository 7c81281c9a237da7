package dev.cubby.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * A page with no script, which loads nothing.
 *
 * @param body HTML, made by {@link #html}
 */
public record Page(int status, String title, String body) {
  private static final String FRAME = frame();

  /** Fills each {@code %s} with text, which stays text. */
  public static String html(String template, String... texts) {
    return template.formatted(Stream.of(texts).map(StringEscapeUtils::escapeHtml4).toArray());
  }

  public void send(Exchange exchange) {
    send(exchange.response(), exchange.callback(), "'none'");
  }

  /** For a page with nothing to click, which a review may show in place of its app. */
  public void sendFramable(Response response, Callback callback) {
    send(response, callback, "*");
  }

  private void send(Response response, Callback callback, String ancestors) {
    String page = FRAME.replace("${title}", html("%s", title)).replace("${body}", body);
    response.setStatus(status);
    response
        .getHeaders()
        .put(HttpHeader.CONTENT_TYPE, "text/html; charset=utf-8")
        .put(
            "Content-Security-Policy",
            "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none';"
                + " frame-ancestors "
                + ancestors)
        // With no-referrer, a browser would send the form with "Origin: null", which is refused.
        .put("Referrer-Policy", "same-origin")
        .put("X-Robots-Tag", "noindex");
    response.write(true, UTF_8.encode(page), callback);
  }

  private static String frame() {
    try (InputStream html = requireNonNull(Page.class.getResourceAsStream("page.html"))) {
      return new String(html.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
