package dev.cubby.sdk;

import dev.cubby.sdk.internal.Json;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.deser.DeserializationProblemHandler;

/** Reads what the server sends, which may be newer than this client and know more enum values. */
final class Results {
  private static final ObjectReader READER = Json.MAPPER.reader().withHandler(new UnknownValues());

  private Results() {}

  static <T> T read(byte[] json, Class<T> type) {
    return type.cast(READER.forType(type).readValue(json));
  }

  static <T> T read(String json, Class<T> type) {
    return type.cast(READER.forType(type).readValue(json));
  }

  private static final class UnknownValues extends DeserializationProblemHandler {
    @Override
    public @Nullable Object handleWeirdStringValue(
        DeserializationContext context, Class<?> type, String value, String failure) {
      if (type == ErrorCode.class) {
        return ErrorCode.INTERNAL;
      }
      return type.isEnum() ? null : NOT_HANDLED;
    }
  }
}
