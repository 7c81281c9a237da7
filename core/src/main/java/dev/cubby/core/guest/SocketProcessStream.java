package dev.cubby.core.guest;

import dev.cubby.sdk.OutputStreamName;
import java.time.Duration;

/** An attachment that holds the guest to the order which {@link ProcessEvent} promises. */
final class SocketProcessStream implements ProcessStream {
  private final Connection connection;
  private final int pid;
  private OutputCursor received;
  private boolean exited;
  private boolean drained;

  SocketProcessStream(Connection connection, int pid, OutputCursor from) {
    this.connection = connection;
    this.pid = pid;
    this.received = from;
  }

  @Override
  public int pid() {
    return pid;
  }

  @Override
  public ProcessEvent next() {
    if (drained) {
      throw new IllegalStateException("Drained was the last event");
    }
    return connection.closingOnFailure(() -> toEvent(connection.await()));
  }

  private ProcessEvent toEvent(Frame frame) {
    return switch (frame.type()) {
      case Protocol.OUTPUT -> output(frame);
      case Protocol.EXITED -> {
        Failures.require(!exited, "a command exited twice");
        exited = true;
        yield new ProcessEvent.Exited(
            frame.u8(), frame.flag(), frame.flag(), frame.flag(), Duration.ofMillis(frame.count()));
      }
      case Protocol.DRAINED -> {
        Failures.require(exited, "a command ended without an exit code");
        drained = true;
        yield new ProcessEvent.Drained();
      }
      default -> throw Failures.breach("frame " + frame.type() + " is no event");
    };
  }

  private ProcessEvent.Output output(Frame frame) {
    OutputStreamName stream =
        switch (frame.u8()) {
          case 0 -> OutputStreamName.STDOUT;
          case 1 -> OutputStreamName.STDERR;
          default -> throw Failures.breach("output came on an unknown stream");
        };
    var output = new ProcessEvent.Output(stream, frame.count(), frame.rest());
    Failures.require(output.offset() >= received.of(stream), "output went backwards");
    received = received.with(stream, output.end());
    return output;
  }

  @Override
  public boolean hasBuffered() {
    return !drained && connection.hasBuffered();
  }

  @Override
  public void acknowledge(OutputCursor cursor) {
    connection.send(new Message(Protocol.ACKNOWLEDGE).cursor(cursor));
  }

  @Override
  public void release() {
    if (!drained) {
      throw new IllegalStateException("Only a drained command can be released");
    }
    connection.send(new Message(Protocol.RELEASE));
    connection.awaitHangUp();
  }

  @Override
  public void close() {
    connection.close();
  }
}
