package dev.cubby.core.log;

import dev.cubby.core.text.TerminalText;
import dev.cubby.sdk.LogEntry;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one stream of a command into entries: a line each, or an error with its stack. For one
 * thread at a time.
 */
final class Lines {
  private static final int MAX_LINE_BYTES = 4 * Draft.MAX_MESSAGE;

  /** A level is told by how a line begins. */
  private static final int JUDGED = 300;

  private static final String TRACEBACK = "Traceback (most recent call last):";
  private static final Pattern FRAME = Pattern.compile("\\s+at \\S");

  /** A cause, or part of the drawing with which a compiler shows the place. */
  private static final Pattern MORE = Pattern.compile("Caused by: |[─-╿]|>? ?\\d+ +[|│]");

  private static final Pattern GO_CALL =
      Pattern.compile("goroutine .*|created by .*|\\[signal .*|\\S+\\(.*\\)");
  private static final Pattern ERROR =
      Pattern.compile(
          "(?:Error|Exception)(?:"
              + " \\[\\w+])?:|_ERROR]|\\b(?:ERROR|FATAL|PANIC|CRITICAL|ERR!)(?!\\w)|^Exception in"
              + " |^\\s*[⨯✘]|command not found|Segmentation fault|(?i:^\\s*(?:npm"
              + " )?error\\b|\\b(?:error|fatal|panic)(?:\\[\\w+]| TS\\d+)?:(?!"
              + " 0\\b)|\\[(?:error|emerg|crit)]|level\"?[=:] ?\"?(?:error|fatal|[56]0\\b))");
  private static final Pattern WARNING =
      Pattern.compile(
          "Warning:|\\bWARN(?:ING)?\\b|^\\s*⚠|(?i:^\\s*(?:npm"
              + " )?warn(?:ing)?\\b|\\bwarning:|\\[warn(?:ing)?]|level\"?[=:] ?\"?warn)");

  private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
  private final StringBuilder stack = new StringBuilder();
  private @Nullable String held;
  private LogEntry.Level level = LogEntry.Level.INFO;

  /** Adds to {@code done} the entries that these bytes complete. */
  void accept(byte[] bytes, int from, List<Draft> done) {
    int start = from;
    for (int at = from; at < bytes.length; at++) {
      if (bytes[at] == '\n') {
        keep(bytes, start, at);
        endLine(done);
        start = at + 1;
      }
    }
    keep(bytes, start, bytes.length);
  }

  /**
   * Gives up waiting for more of the last entry; and with {@code ended}, for the end of its line.
   */
  void flush(boolean ended, List<Draft> done) {
    if (ended) {
      endLine(done);
    }
    release(done);
  }

  /** Whether the last entry is an error, whose stack may be on its way. */
  boolean holdsError() {
    return held != null && level == LogEntry.Level.ERROR;
  }

  /** Whether more of it is certain to come. */
  boolean holdsTraceback() {
    return TRACEBACK.equals(held);
  }

  private void keep(byte[] bytes, int from, int to) {
    partial.write(bytes, from, Math.min(to - from, MAX_LINE_BYTES - partial.size()));
  }

  private void endLine(List<Draft> done) {
    String line = TerminalText.clean(partial.toByteArray(), 0, partial.size()).stripTrailing();
    partial.reset();
    if (line.isEmpty()) {
      return;
    }
    boolean indented = Character.isWhitespace(line.charAt(0));
    if (held != null && FRAME.matcher(line).lookingAt()) {
      level = level == LogEntry.Level.INFO ? LogEntry.Level.ERROR : level;
      continueWith(line);
    } else if (held != null && level == LogEntry.Level.ERROR && (indented || goesOn(held, line))) {
      continueWith(line);
    } else if (TRACEBACK.equals(held)) { // Python names the error last.
      held = line;
      release(done);
    } else {
      release(done);
      held = line;
      level = line.equals(TRACEBACK) ? LogEntry.Level.ERROR : levelOf(line);
    }
  }

  /** Whether a line that is not indented still belongs to the error before it. */
  private boolean goesOn(String error, String line) {
    boolean announced = stack.isEmpty() && error.endsWith(":") && !error.equals(TRACEBACK);
    return announced
        || MORE.matcher(line).lookingAt()
        || (error.startsWith("panic: ") && GO_CALL.matcher(line).matches());
  }

  private void continueWith(String line) {
    stack.append(stack.isEmpty() ? "" : "\n").append(line);
    if (stack.length()
        > Draft.MAX_STACK) { // The innermost frames are Python's last, and everyone else's first.
      if (TRACEBACK.equals(held)) {
        stack.delete(0, stack.length() - Draft.MAX_STACK);
      } else {
        stack.setLength(Draft.MAX_STACK);
      }
    }
  }

  private void release(List<Draft> done) {
    if (held != null) {
      done.add(new Draft(level, held, stack.toString(), null));
    }
    held = null;
    stack.setLength(0);
  }

  private static LogEntry.Level levelOf(String line) {
    String start = line.substring(0, Math.min(line.length(), JUDGED));
    if (ERROR.matcher(start).find()) {
      return LogEntry.Level.ERROR;
    }
    return WARNING.matcher(start).find() ? LogEntry.Level.WARN : LogEntry.Level.INFO;
  }
}
