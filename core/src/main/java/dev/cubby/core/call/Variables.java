package dev.cubby.core.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks environment variables. */
public final class Variables {
  private static final int MAX_COUNT = 500;
  private static final int MAX_BYTES = 120_000;

  private Variables() {}

  public static Map<String, String> check(@Nullable Map<String, String> env) {
    if (env == null) {
      return Map.of();
    }
    long bytes = 0;
    for (Map.Entry<String, String> variable : env.entrySet()) {
      String name = variable.getKey();
      if (name.isEmpty() || name.chars().anyMatch(c -> c == '=' || c <= ' ')) {
        throw CubbyException.invalid(
            "\"%s\" cannot name an environment variable.".formatted(Texts.abbreviate(name, 60)),
            "Use a name with no = and no spaces.");
      }
      bytes +=
          (name + Texts.withoutNul("The variable " + name, variable.getValue()))
              .getBytes(UTF_8)
              .length;
    }
    if (env.size() > MAX_COUNT || bytes > MAX_BYTES) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "env holds more than %d variables or %,d bytes.".formatted(MAX_COUNT, MAX_BYTES),
          "Write large values to a file instead.");
    }
    return Map.copyOf(env);
  }
}
