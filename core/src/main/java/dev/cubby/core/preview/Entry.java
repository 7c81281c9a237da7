package dev.cubby.core.preview;

import dev.cubby.core.http.RequestHead;
import dev.cubby.core.service.PreviewUrls;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a request to a preview that has a port to itself carries its key. The app never sees that.
 */
public final class Entry {
  private static final String NAME = PreviewUrls.KEY_PARAMETER + "=";
  private static final Pattern KEY = Pattern.compile("([?&])" + NAME + "([^&#]*)(&?)");

  private Entry() {}

  public static @Nullable String keyIn(String target) {
    Matcher key = KEY.matcher(target);
    return key.find() ? key.group(2) : null;
  }

  /**
   * The keys to try, in order. A browser may have both: the review's then serves what its frame
   * needs, and the lasting one all else, so that connections outlast the review.
   */
  static List<String> keysOf(int port, String asked, RequestHead request) {
    String inUrl = keyIn(request.target());
    if (inUrl != null) {
      return List.of(inUrl);
    }
    // A browser sends cookies along whichever page makes the request.
    String origin = request.fields().first("Origin");
    if (origin != null && !origin.equals(asked)) {
      return List.of();
    }
    boolean reviewFirst =
        Injection.isForPage(request) || request.target().startsWith(Preview.CAPTURE_PATH);
    return Stream.of(reviewFirst, !reviewFirst)
        .flatMap(forReview ->
            Stream.ofNullable(Cookies.value(Cookies.ofPort(port, forReview), request.fields())))
        .toList();
  }

  public static String withoutKey(String url) {
    return url.contains(NAME)
        ? KEY.matcher(url).replaceFirst(key -> key.group(3).isEmpty() ? "" : "$1")
        : url;
  }
}
