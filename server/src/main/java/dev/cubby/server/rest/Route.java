package dev.cubby.server.rest;

import dev.cubby.server.wire.Shape;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One REST operation: both what it does and how the OpenAPI document describes it.
 *
 * @param path with parameters in braces
 */
record Route(
    String method,
    String path,
    String name,
    String summary,
    Access access,
    Shape query,
    Content request,
    Content response,
    Action action) {
  private static final Pattern PARAMETER = Pattern.compile("\\{(\\w+)}");

  /** Who gets as far as the action. */
  enum Access {
    /** It needs none. */
    OPEN,
    /** Also one that can only add log entries. */
    ANY_KEY,
    /** A key that may read, or a signed-in member. */
    READING_KEY,
    /** Only a signed-in member, in no particular project. */
    SESSION
  }

  interface Action {
    void run(Call call) throws IOException;
  }

  interface Answer<T> {
    T to(Call call) throws IOException;
  }

  interface Download {
    void write(Call call, OutputStream out) throws IOException;
  }

  /** Begins a route from a line such as {@code GET /v1/sandboxes}. */
  static Builder of(String line, String name, String summary) {
    return new Builder(line, name, summary);
  }

  List<String> parameters() {
    return PARAMETER.matcher(path).results().map(match -> match.group(1)).toList();
  }

  /** Matches a request's method and raw path, with a named group for each parameter. */
  Pattern pattern() {
    return Pattern.compile(
        method
            + " "
            + PARAMETER.matcher(path.replace(".", "\\.")).replaceAll("(?<$1>[^/]+)")
            + "/?");
  }

  static final class Builder {
    private final String line;
    private final String name;
    private final String summary;
    private Access access = Access.READING_KEY;
    private Shape query = Shape.EMPTY;
    private Content request = new Content.None();

    private Builder(String line, String name, String summary) {
      this.line = line;
      this.name = name;
      this.summary = summary;
    }

    Builder access(Access chosen) {
      access = chosen;
      return this;
    }

    Builder query(Class<? extends Record> record) {
      query = query.plus(Shape.of(record));
      return this;
    }

    Builder body(Class<? extends Record> record) {
      request = new Content.Document(record);
      return this;
    }

    Builder body(String mediaType) {
      request = new Content.Bytes(mediaType);
      return this;
    }

    <T extends Record> Route returns(Class<T> record, Answer<T> answer) {
      return responds(
          new Content.Document(record), call -> call.exchange().send(200, answer.to(call)));
    }

    Route streams(String mediaType, Download download) {
      return responds(
          new Content.Bytes(mediaType),
          call -> call.exchange().stream(mediaType, out -> download.write(call, out)));
    }

    Route responds(Content response, Action action) {
      int space = line.indexOf(' ');
      return new Route(
          line.substring(0, space),
          line.substring(space + 1),
          name,
          summary,
          access,
          query,
          request,
          response,
          action);
    }
  }
}
