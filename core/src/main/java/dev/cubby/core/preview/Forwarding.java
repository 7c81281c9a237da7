package dev.cubby.core.preview;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.http.Fields;
import dev.cubby.core.http.Peer;
import dev.cubby.core.http.RequestHead;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a preview changes in the heads of requests and responses.
 *
 * <p>Dev servers refuse hosts that they do not know, and frameworks refuse a form whose Origin is
 * not their host. Under {@code *.localhost} both hold as they come. Elsewhere the app is told, in
 * every header alike, that the browser asked for {@code localhost}.
 */
final class Forwarding {
  private static final Set<String> HOP_BY_HOP =
      Set.of(
          "connection",
          "keep-alive",
          "proxy-connection",
          "proxy-authorization",
          "te",
          "trailer",
          "transfer-encoding",
          "upgrade",
          "http2-settings",
          "content-length");
  private static final Set<String> RESTATED = Set.of("host", "expect", "forwarded", "x-real-ip");
  private static final Pattern LOOPBACK_URL =
      Pattern.compile(
          "https?://(?:localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?])(?::(\\d{1,5}))?(?=[/?#]|$)",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern FRAME_ANCESTORS =
      Pattern.compile("(^|[;,])\\s*frame-ancestors[^;,]*", Pattern.CASE_INSENSITIVE);

  private Forwarding() {}

  /** Java's client offers h2c unasked, and some servers then drop the request's body. */
  static @Nullable String upgrade(RequestHead request) {
    String protocol = request.fields().first("Upgrade");
    return protocol != null
            && request.method().equals("GET")
            && !protocol.toLowerCase(Locale.ROOT).contains("h2")
        ? protocol
        : null;
  }

  /** {@code framing} is that of the request's body. */
  static RequestHead towardsApp(Preview preview, RequestHead request, String client, long framing) {
    boolean disguised = isDisguised(preview);
    int port = preview.service().spec().targetPort();
    String authority =
        !disguised ? preview.authority() : port == 80 ? "localhost" : "localhost:" + port;
    String scheme = disguised ? "http" : preview.scheme();
    Fields fields = new Fields().add("Host", authority);
    for (Fields.Field field : request.fields()) {
      String name = field.name().toLowerCase(Locale.ROOT);
      if (!HOP_BY_HOP.contains(name)
          && !RESTATED.contains(name)
          && !name.startsWith("x-forwarded-")) {
        fields.add(field.name(), field.value());
      }
    }
    fields.rewrite("Cookie", Cookies::towardsApp);
    fields.rewrite("Referer", url -> Entry.withoutKey(url));
    if (disguised) {
      fields.rewrite("Origin", url -> moved(url, preview.origin(), "http://" + authority));
      fields.rewrite("Referer", url -> moved(url, preview.origin(), "http://" + authority));
    }
    fields
        .add("X-Forwarded-Host", authority)
        .add("X-Forwarded-Proto", scheme)
        .add("X-Forwarded-For", client);
    String upgrade = upgrade(request);
    if (upgrade != null) {
      fields.add("Connection", "Upgrade").add("Upgrade", upgrade);
    }
    if (framing == Peer.CHUNKED) {
      fields.add("Transfer-Encoding", "chunked");
    } else if (request.fields().first("Content-Length") != null) {
      fields.add("Content-Length", Long.toString(framing));
    }
    return new RequestHead(request.method(), request.target(), fields);
  }

  /** Leaves out how the body is framed. */
  static Fields towardsBrowser(Preview preview, Fields response) {
    Fields fields = new Fields();
    for (Fields.Field field : response) {
      if (!HOP_BY_HOP.contains(field.name().toLowerCase(Locale.ROOT))) {
        fields.add(field.name(), field.value());
      }
    }
    fields.rewrite("Set-Cookie", Cookies::towardsBrowser);
    // That would clear the cookies of the whole domain, Cubby's among them.
    fields.rewrite(
        "Clear-Site-Data",
        types -> types.contains("cookies") || types.contains("*") ? null : types);
    fields.rewrite("Location", url -> atPreview(preview, url));
    if (preview.isForReview()) {
      allowFraming(preview, fields);
    }
    fields.rewrite(
        "Access-Control-Allow-Origin", url -> isDisguised(preview) ? atPreview(preview, url) : url);
    return fields;
  }

  /** Only a review's key gets this, and whoever has that could open the app anyway. */
  private static void allowFraming(Preview preview, Fields fields) {
    fields.remove("X-Frame-Options");
    fields.rewrite(
        "Content-Security-Policy", policy -> FRAME_ANCESTORS.matcher(policy).replaceAll("$1"));
    if (preview.underLocalhost() || preview.scheme().equals("https")) {
      fields.rewrite("Set-Cookie", Cookies::framed);
    }
  }

  private static boolean isDisguised(Preview preview) {
    return !preview.underLocalhost() && !preview.service().spec().look().keepHost();
  }

  private static String moved(String url, String from, String to) {
    return url.equals(from) || url.startsWith(from + "/") ? to + url.substring(from.length()) : url;
  }

  /** A URL at which the app knows itself, as the browser must ask for it. */
  private static String atPreview(Preview preview, String url) {
    Matcher own = LOOPBACK_URL.matcher(url);
    return own.lookingAt()
            && requireNonNullElse(own.group(1), "80")
                .equals(Integer.toString(preview.service().spec().targetPort()))
        ? preview.origin() + url.substring(own.end())
        : url;
  }
}
