package dev.cubby.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A path and query under the server's URL, with every value from a caller encoded. */
record Route(String path, String query) {
  static Route of(String path) {
    return new Route(path, "");
  }

  Route slash(String fixedPart) {
    return new Route(path + "/" + fixedPart, query);
  }

  /** Adds an id or name as one path segment. */
  Route id(String what, String value) {
    String id = value.strip();
    // These three would address another route.
    if (id.isEmpty() || id.equals(".") || id.equals("..")) {
      throw CubbyException.invalid("'" + id + "' cannot name a " + what + ".", "Give its id.");
    }
    return slash(encode(id));
  }

  /** Adds a query parameter, unless its value is absent. */
  Route with(String name, @Nullable Object value) {
    if (value == null) {
      return this;
    }
    String text =
        value instanceof Duration duration
            ? BigDecimal.valueOf(Durations.seconds(duration)).toPlainString()
            : value.toString();
    return new Route(path, query + (query.isEmpty() ? "?" : "&") + name + "=" + encode(text));
  }

  URI under(String base) {
    return URI.create(base + path + query);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
