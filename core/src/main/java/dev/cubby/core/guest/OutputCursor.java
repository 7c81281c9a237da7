package dev.cubby.core.guest;

import dev.cubby.sdk.OutputStreamName;

/** A place in a command's output: how many bytes of each stream lie before it. */
public record OutputCursor(long stdout, long stderr) {
  public static final OutputCursor START = new OutputCursor(0, 0);

  public long of(OutputStreamName stream) {
    return switch (stream) {
      case STDOUT -> stdout;
      case STDERR -> stderr;
    };
  }

  public OutputCursor with(OutputStreamName stream, long offset) {
    return switch (stream) {
      case STDOUT -> new OutputCursor(offset, stderr);
      case STDERR -> new OutputCursor(stdout, offset);
    };
  }
}
