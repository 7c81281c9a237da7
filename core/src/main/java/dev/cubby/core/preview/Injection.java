package dev.cubby.core.preview;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.cubby.core.http.Fields;
import dev.cubby.core.http.RequestHead;
import dev.cubby.core.settings.Settings;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.brotli.dec.BrotliInputStream;

/**
 * Decides which responses get Cubby's script: pages that a browser is about to show, and no others.
 */
final class Injection {
  private static final Set<String> DOCUMENTS = Set.of("document", "iframe", "frame");
  private static final Set<String> LIGHT = Set.of("", "identity", "gzip", "x-gzip", "deflate");
  private static final List<String> POLICIES =
      List.of("Content-Security-Policy", "Content-Security-Policy-Report-Only");
  private static final Set<String> HEAVY = Set.of("br", "zstd");
  private static final List<String> OF_THE_ORIGINAL =
      List.of(
          "Content-Encoding",
          "ETag",
          "Accept-Ranges",
          "Content-MD5",
          "Digest",
          "Content-Digest",
          "Repr-Digest");

  /** The 8 MiB that browsers allow. */
  private static final int ZSTD_WINDOW_BITS = 23;

  /** Decoding those takes megabytes. A page that finds no room goes without the script. */
  private final Semaphore heavyRoom;

  Injection(Settings settings) {
    heavyRoom = new Semaphore((int) Math.max(1, settings.get(Settings.SERVER_HEAP) >> 27));
  }

  /** Browsers say what a request is for only to https and localhost; elsewhere its Accept tells. */
  static boolean isForPage(RequestHead request) {
    Fields fields = request.fields();
    String purpose = fields.first("Sec-Fetch-Dest");
    return !request.method().equals("HEAD")
        && (purpose == null
            ? fields.lowerCase("Accept").contains("text/html")
            : DOCUMENTS.contains(purpose));
  }

  /** A 304 would leave a cached page with the app's own policy, which refuses the script. */
  static void prepare(Fields request) {
    request.remove("If-None-Match").remove("If-Modified-Since");
    request.rewrite("Accept-Encoding", accepted -> accepted.contains("gzip") ? "gzip" : accepted);
  }

  static boolean isPage(int status, Fields response) {
    String type = response.lowerCase("Content-Type");
    return status != 206
        && type.startsWith("text/html")
        && !type.contains("utf-16")
        && !response.lowerCase("Content-Disposition").startsWith("attachment");
  }

  /**
   * Returns the page with the script and uncompressed, and changes {@code fields} to match. Empty,
   * with nothing changed, if it cannot be decoded now. Close the result; that leaves {@code body}
   * open.
   */
  Optional<InputStream> apply(Preview preview, Fields fields, InputStream body) throws IOException {
    String encoding = fields.lowerCase("Content-Encoding");
    boolean heavy = HEAVY.contains(encoding);
    int policies = 0;
    for (Fields.Field field : fields) {
      policies += POLICIES.stream().anyMatch(field::is) ? 1 : 0;
    }
    if (policies > Policies.MOST || (heavy ? !heavyRoom.tryAcquire() : !LIGHT.contains(encoding))) {
      return Optional.empty();
    }
    Runnable giveBack = heavy ? heavyRoom::release : () -> {};
    InputStream plain;
    try {
      plain = decoded(encoding, CloseShieldInputStream.wrap(body));
    } catch (IOException | RuntimeException e) {
      giveBack.run();
      throw e;
    }
    OF_THE_ORIGINAL.forEach(fields::remove);
    POLICIES.forEach(
        name -> fields.rewrite(name, policy -> Policies.admitScript(policy, preview.origin())));
    return Optional.of(
        new FilterInputStream(new InjectingStream(plain, preview.origin())) {
          @Override
          public void close() throws IOException {
            giveBack.run();
            plain.close();
          }
        });
  }

  /** Some servers leave out zlib's header, and browsers forgive that. */
  private static InputStream inflated(PushbackInputStream body) throws IOException {
    int first = body.read();
    body.unread(first);
    return new InflaterInputStream(body, new Inflater(/* nowrap= */ (first & 0x0F) != 8));
  }

  private static InputStream decoded(String encoding, InputStream body) throws IOException {
    return switch (encoding) {
      case "gzip", "x-gzip" -> new GZIPInputStream(body);
      case "deflate" -> inflated(new PushbackInputStream(body));
      case "br" -> new BrotliInputStream(body);
      case "zstd" -> new ZstdInputStreamNoFinalizer(body).setLongMax(ZSTD_WINDOW_BITS);
      default -> body;
    };
  }
}
