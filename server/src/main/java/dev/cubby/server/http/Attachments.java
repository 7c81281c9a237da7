package dev.cubby.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.artifact.Artifacts;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.eclipse.jetty.http.ByteRange;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;

/** Sends artifacts. They come from sandboxes, so a browser may save one but never show it. */
public final class Attachments {
  private static final Pattern ONE_RANGE =
      Pattern.compile("bytes=(\\d{1,18}-\\d{0,18}|-\\d{1,18})");

  private Attachments() {}

  /** Writes a part of some content. */
  public interface Source {
    void copy(long offset, long length, OutputStream target) throws IOException;
  }

  /** Answers a GET or a HEAD, with all of the content or the one range that was asked for. */
  public static void send(Exchange exchange, Artifacts.Download download, String mediaType)
      throws IOException {
    exchange.response().getHeaders().put(HttpHeader.ETAG, '"' + download.sha256() + '"');
    confine(exchange, download.name());
    send(
        exchange,
        mediaType,
        download.size(),
        (offset, length, out) -> {
          download.content().skipNBytes(offset);
          IOUtils.copyLarge(download.content(), out, 0, length, new byte[64 << 10]);
        });
  }

  /** Sets the headers that keep a browser from showing the response. */
  public static void confine(Exchange exchange, String name) {
    exchange
        .response()
        .getHeaders()
        .put("Content-Disposition", disposition(name))
        .put("Content-Security-Policy", "sandbox; default-src 'none'")
        .put("Referrer-Policy", "no-referrer")
        .put("X-Robots-Tag", "noindex");
  }

  /** As the first, for content that has been {@linkplain #confine confined}. */
  public static void send(Exchange exchange, String mediaType, long size, Source source)
      throws IOException {
    HttpFields.Mutable headers =
        exchange.response().getHeaders().put(HttpHeader.ACCEPT_RANGES, "bytes");
    String tag = requireNonNullElse(headers.get(HttpHeader.ETAG), "");
    List<ByteRange> ranges = List.of(new ByteRange(0, size - 1));
    String wanted = requireNonNullElse(exchange.header("Range"), "");
    if (ONE_RANGE.matcher(wanted).matches()
        && requireNonNullElse(exchange.header("If-Range"), tag).equals(tag)) {
      ranges = ByteRange.parse(List.of(wanted), size);
      if (ranges.isEmpty()) {
        headers.put(HttpHeader.CONTENT_RANGE, ByteRange.toNonSatisfiableHeaderValue(size));
        exchange.send(
            416,
            new Problem(
                ErrorCode.INVALID,
                "The range is outside the file's %d bytes.".formatted(size),
                "Ask for a range within it, or for none."));
        return;
      }
      exchange.response().setStatus(206);
      headers.put(HttpHeader.CONTENT_RANGE, ranges.getFirst().toHeaderValue(size));
    }
    ByteRange range = ranges.getFirst();
    headers.put(HttpHeader.CONTENT_LENGTH, range.getLength());
    exchange.stream(
        mediaType,
        out -> {
          if (!exchange.request().getMethod().equals("HEAD")) {
            source.copy(range.first(), range.getLength(), out);
          }
        });
  }

  /** RFC 6266: a plain name for old clients, then the true one, percent-encoded. */
  private static String disposition(String name) {
    String shown = name.replaceAll("[\\p{Cc}\\p{Cf}]", "_"); // Such as would hide its ending.
    return "attachment; filename=\"%s\"; filename*=UTF-8''%s"
        .formatted(
            shown.replaceAll("[^\\w .,()+=@-]", "_"),
            URLEncoder.encode(shown, UTF_8).replace("+", "%20").replace("*", "%2A"));
  }
}
