package dev.cubby.server.e2b;

import java.io.IOException;
import java.util.regex.Pattern;

/**
 * One method and path.
 *
 * @param name what it counts as in the metrics
 */
record Route<C>(Pattern pattern, String name, Action<C> action) {
  /** Answers the request. What it throws becomes the response. */
  interface Action<C> {
    void run(C call) throws IOException;
  }

  /** {@code line} is a regular expression, in which <code>{name}</code> is one part of the path. */
  static <C> Route<C> of(String line, String name, Action<C> action) {
    return new Route<>(
        Pattern.compile(line.replaceAll("\\{(\\w+)}", "(?<$1>[^/]+)")), name, action);
  }
}
