package dev.cubby.core.guest;

import dev.cubby.core.guest.Failures.Subject;
import java.io.Closeable;
import java.time.Duration;

/** What only the guest of a virtual machine offers. Fails like {@link Guest}. */
public final class VmGuest {
  private final Connection.Opener opener;

  /** What it says that its programs use. */
  public record Usage(long memoryBytes, int processes) {}

  /** {@code patience} bounds the wait for each answer. */
  public VmGuest(GuestAddress address, Duration patience) {
    this.opener = new Connection.Opener(address, patience);
  }

  public Usage usage() {
    try (Connection connection = opener.open(new Message(Protocol.USAGE), Subject.NONE)) {
      Frame answer = connection.receive().expect(Protocol.OK);
      long memoryBytes = answer.count();
      answer.count();
      return new Usage(memoryBytes, Math.max(0, answer.i32()));
    }
  }

  /**
   * Has the machine write out all that only its memory holds.
   *
   * @param hold whether Docker's data must then stay as it is until the result is closed
   */
  public Closeable settle(boolean hold) {
    Connection connection = opener.open(new Message(Protocol.SETTLE).flag(hold), Subject.NONE);
    connection.closingOnFailure(() -> connection.receive().expect(Protocol.OK));
    return connection::close;
  }
}
