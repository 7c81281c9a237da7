package dev.cubby.core.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.text.Mask;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.LogBatch;
import dev.cubby.sdk.LogEntry;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An entry that is still to be stored, cut to the limits. */
public record Draft(
    LogEntry.Level level, String message, @Nullable String stack, @Nullable String url) {
  static final int MAX_MESSAGE = 4000;
  static final int MAX_STACK = 8000;
  private static final int MAX_URL = 500;

  /** What a row and its indexes cost beside their text. */
  private static final int ROW_BYTES = 256;

  public Draft {
    message = cut(message, MAX_MESSAGE);
    stack = stack == null || stack.isBlank() ? null : cut(stack, MAX_STACK);
    url = url == null || url.isBlank() ? null : cut(url, MAX_URL);
  }

  static Draft of(LogBatch.Item item) {
    LogEntry.Level level =
        switch (requireNonNullElse(item.level(), "").strip().toLowerCase(Locale.ROOT)) {
          case "error", "err", "fatal", "critical", "severe", "panic" -> LogEntry.Level.ERROR;
          case "warn", "warning" -> LogEntry.Level.WARN;
          case "debug", "trace", "verbose" -> LogEntry.Level.DEBUG;
          default -> LogEntry.Level.INFO;
        };
    return new Draft(level, item.message(), item.stack(), item.url());
  }

  Draft masked(Mask mask) {
    return new Draft(level, mask.apply(message), mask.applyOrNull(stack), mask.applyOrNull(url));
  }

  boolean isError() {
    return level == LogEntry.Level.ERROR;
  }

  long bytes() {
    return (long) ROW_BYTES + (message + stack + url).getBytes(UTF_8).length;
  }

  private static String cut(String text, int length) {
    return Texts.abbreviate(text, length).replace('\0', '\uFFFD');
  }
}
