package dev.cubby.core.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks environment variables. */
public final class Variables {
  private static final int MAX_COUNT = 500;
  private static final int MAX_BYTES = 120_000;

  private static final Pattern REFERENCE = Pattern.compile("\\\\\\$|\\$(?:(\\w+)|\\{(\\w+)})");
  private static final String USUAL_PATH =
      "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  private Variables() {}

  /**
   * Fills in each <code>$NAME</code> and <code>${NAME}</code>. An unknown one is empty, and <code>
   * \$</code> is a dollar sign.
   */
  public static String expand(String value, Map<String, String> env) {
    AtomicLong added = new AtomicLong();
    return REFERENCE
        .matcher(value)
        .replaceAll(reference -> {
          if (reference.group().startsWith("\\")) {
            return Matcher.quoteReplacement("$");
          }
          String name = reference.group(reference.group(1) == null ? 2 : 1);
          String known = env.getOrDefault(name, name.equals("PATH") ? USUAL_PATH : "");
          // What is already too long need not grow: the check will refuse it.
          return added.getAndAdd(known.length()) > MAX_BYTES ? "" : Matcher.quoteReplacement(known);
        });
  }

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
