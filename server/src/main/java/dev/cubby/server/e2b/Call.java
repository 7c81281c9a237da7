package dev.cubby.server.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.Nulls;
import dev.cubby.core.Core;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.server.http.Exchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Fields;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** One request that has matched a route. */
abstract class Call {
  /** Unknown fields are ignored, since each version of the SDKs sends some more. */
  private static final JsonMapper READER =
      Json.MAPPER
          .rebuild()
          .changeDefaultNullHandling(nulls -> nulls.withContentNulls(Nulls.FAIL))
          .build();

  final Exchange exchange;
  final Core core;
  private final Matcher path;

  Call(Exchange exchange, Core core, Matcher path) {
    this.exchange = exchange;
    this.core = core;
    this.path = path;
  }

  String path(String parameter) {
    return decode(path.group(parameter).replace("+", "%2B"));
  }

  /** Null if it is absent or empty. */
  @Nullable String query(String name) {
    Fields.Field field;
    try {
      field = Request.extractQueryParameters(exchange.request()).get(name);
    } catch (RuntimeException e) {
      throw notEncoded();
    }
    String value = field == null ? "" : String.join(",", field.getValues());
    return value.isEmpty() ? null : value;
  }

  @Nullable Long number(String name) {
    String value = query(name);
    if (value != null && !value.matches("\\d{1,15}")) {
      throw CubbyException.invalid(
          name + " is no whole number from 0 up.", "Pass one of at most 15 digits.");
    }
    return value == null ? null : Long.valueOf(value);
  }

  /** An empty body reads as an empty object. */
  <T> T body(Class<T> type) throws IOException {
    return parse(exchange.body(core.settings()), type);
  }

  void reply(int status, Object json) {
    exchange.send(status, json);
  }

  /** Answers with no body. */
  void reply(int status) {
    exchange.response().setStatus(status);
    exchange.response().write(true, BufferUtil.EMPTY_BUFFER, exchange.callback());
  }

  static <T> T parse(byte[] json, Class<T> type) {
    try {
      T value = READER.readValue(json.length == 0 ? "{}".getBytes(UTF_8) : json, type);
      if (value == null) {
        throw CubbyException.invalid("The request's body is null.", "Send a JSON object.");
      }
      return value;
    } catch (JacksonException e) {
      String field =
          e.getPath().stream()
              .flatMap(step -> Stream.ofNullable(step.getPropertyName()))
              .collect(Collectors.joining("."));
      throw CubbyException.invalid(
          field.isEmpty()
              ? "The request's body is no JSON object."
              : "%s has a value of the wrong kind.".formatted(Texts.abbreviate(field, 100)),
          "Send it as E2B's SDKs do.");
    }
  }

  static String decode(String text) {
    try {
      return Texts.withoutNul("The URL", URLDecoder.decode(text, UTF_8));
    } catch (IllegalArgumentException e) {
      throw notEncoded();
    }
  }

  private static CubbyException notEncoded() {
    return CubbyException.invalid(
        "The URL is not percent-encoded UTF-8.", "Encode each value, a % as %25.");
  }
}
