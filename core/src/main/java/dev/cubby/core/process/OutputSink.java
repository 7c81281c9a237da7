package dev.cubby.core.process;

import dev.cubby.sdk.OutputStreamName;

/** Takes a command's raw output as it comes. While it blocks, the command is slowed. */
@FunctionalInterface
public interface OutputSink {
  OutputSink NONE = (_, _) -> {};

  /** Must not throw: a sink whose reader has gone drops the bytes. */
  void accept(OutputStreamName stream, byte[] bytes);
}
