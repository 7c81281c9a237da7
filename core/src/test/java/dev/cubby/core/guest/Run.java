package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import dev.cubby.sdk.OutputStreamName;
import java.io.ByteArrayOutputStream;
import java.util.function.BooleanSupplier;

/** Follows a command as the server does: in batches, acknowledging after each. */
final class Run {
  private final ProcessId id;
  private final ProcessStream stream;
  private final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
  private OutputCursor cursor = OutputCursor.START;
  private ProcessEvent.Exited exit;
  private boolean drained;

  Run(ProcessId id, ProcessStream stream) {
    this.id = id;
    this.stream = stream;
  }

  ProcessId id() {
    return id;
  }

  String stdout() {
    return stdout.toString(UTF_8);
  }

  String stderr() {
    return stderr.toString(UTF_8);
  }

  OutputCursor cursor() {
    return cursor;
  }

  Run awaitOutput(String text) {
    readUntil(() -> stdout().contains(text));
    return this;
  }

  ProcessEvent.Exited exit() {
    readUntil(() -> exit != null);
    return exit;
  }

  /** Reads to the end, and releases the command. */
  Run finish() {
    try (stream) {
      readUntil(() -> drained);
      stream.release();
    }
    return this;
  }

  Run detach() {
    stream.close();
    return this;
  }

  private void readUntil(BooleanSupplier done) {
    while (!done.getAsBoolean()) {
      assertThat(drained).as(() -> "ended with: " + stdout() + stderr()).isFalse();
      switch (stream.next()) {
        case ProcessEvent.Output output -> {
          (output.stream() == OutputStreamName.STDOUT ? stdout : stderr).writeBytes(output.bytes());
          cursor = cursor.with(output.stream(), output.end());
          if (!stream.hasBuffered()) {
            stream.acknowledge(cursor);
          }
        }
        case ProcessEvent.Exited exited -> exit = exited;
        case ProcessEvent.Drained _ -> drained = true;
      }
    }
  }
}
