package dev.cubby.server.wire;

import dev.cubby.sdk.internal.Json;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Java types that may travel as JSON, sorted by how they do. */
sealed interface Kind {
  record Text(@Nullable String format) implements Kind {}

  record Whole(long least, long most) implements Kind {}

  record Decimal() implements Kind {}

  record Flag() implements Kind {}

  /** Only in results. */
  record Anything() implements Kind {}

  record Choice(List<String> names) implements Kind {}

  record Sequence(Type item) implements Kind {}

  record Dictionary(Type value) implements Kind {}

  record Structure(Class<?> record) implements Kind {}

  static Kind of(Type type) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return generic.getRawType().equals(List.class)
          ? new Sequence(arguments[0])
          : new Dictionary(arguments[1]);
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isEnum()) {
      return new Choice(
          Arrays.stream(plain.getEnumConstants())
              .map(constant -> Json.name((Enum<?>) constant))
              .toList());
    }
    if (plain.isRecord()) {
      return new Structure(plain);
    }
    return switch (plain.getSimpleName()) {
      case "Object" -> new Anything();
      case "String" -> new Text(null);
      case "Instant" -> new Text("date-time");
      case "byte[]" -> new Text("byte");
      case "int", "Integer" -> new Whole(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case "long", "Long" -> new Whole(Long.MIN_VALUE, Long.MAX_VALUE);
      case "double", "Double" -> new Decimal();
      case "boolean", "Boolean" -> new Flag();
      default -> throw new IllegalArgumentException("No JSON form for " + type);
    };
  }
}
