package dev.cubby.server.dashboard;

import static java.util.Objects.requireNonNull;

import dev.cubby.server.http.Exchange;
import dev.cubby.server.http.Front;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;

/** One page for all of the dashboard's paths, and its assets. */
public final class DashboardFront implements Front {
  private static final Pattern ASSET =
      Pattern.compile("/(assets/\\w[\\w-]{0,99}\\.(js|css|svg|png|woff2))");
  private static final Pattern PAGE =
      Pattern.compile(
          "/|/oauth/authorize|/(p|join|enter|review|sandboxes|takeovers|reports|inbox|setup)(/.*)?");
  private static final Map<String, String> TYPES =
      Map.of(
          "js",
          "text/javascript; charset=utf-8",
          "css",
          "text/css; charset=utf-8",
          "svg",
          "image/svg+xml",
          "png",
          "image/png",
          "woff2",
          "font/woff2");

  /** The terminal writes styles of its own, and a review frames an app on another origin. */
  private static final String POLICY =
      "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; frame-src"
          + " http: https:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors"
          + " 'none'";

  @Override
  public boolean handle(Exchange exchange) {
    if (!exchange.request().getMethod().matches("GET|HEAD")) {
      return false;
    }
    String path = exchange.request().getHttpURI().getPath();
    Matcher asset = ASSET.matcher(path);
    if (asset.matches()) {
      return sendAsset(exchange, asset.group(1), requireNonNull(TYPES.get(asset.group(2))));
    }
    if (!PAGE.matcher(path).matches()) {
      return false;
    }
    exchange
        .response()
        .getHeaders()
        .put(HttpHeader.CONTENT_TYPE, "text/html; charset=utf-8")
        .put("Content-Security-Policy", POLICY)
        // An app that asks for consent in a pop-up must keep its hold on it.
        .put(
            "Cross-Origin-Opener-Policy",
            path.startsWith("/oauth/") ? "unsafe-none" : "same-origin")
        .put("Referrer-Policy", "same-origin")
        .put("X-Robots-Tag", "noindex");
    exchange.response().write(true, Assets.require("index.html"), exchange.callback());
    return true;
  }

  /** An asset's name changes with its content. */
  private static boolean sendAsset(Exchange exchange, String name, String type) {
    Optional<ByteBuffer> packed =
        String.valueOf(exchange.header("Accept-Encoding")).contains("gzip")
            ? Assets.find(name + ".gz")
            : Optional.empty();
    Optional<ByteBuffer> content = packed.or(() -> Assets.find(name));
    if (content.isEmpty()) {
      return false;
    }
    HttpFields.Mutable headers = exchange.response().getHeaders();
    headers
        .put(HttpHeader.CONTENT_TYPE, type)
        .put(HttpHeader.CACHE_CONTROL, "public, max-age=31536000, immutable")
        .put(HttpHeader.VARY, "Accept-Encoding");
    if (packed.isPresent()) {
      headers.put(HttpHeader.CONTENT_ENCODING, "gzip");
    }
    exchange.response().write(true, content.get(), exchange.callback());
    return true;
  }
}
