package dev.cubby.core.guest;

import dev.cubby.sdk.OutputStreamName;
import java.time.Duration;

/** What a guest reports about one command, in order. */
public sealed interface ProcessEvent {
  /**
   * At most 256 KiB of one stream. Offsets only grow; a jump is a gap, made while no reader was
   * attached.
   */
  @SuppressWarnings("ArrayRecordComponent") // Handed on without a copy; never compared.
  record Output(OutputStreamName stream, long offset, byte[] bytes) implements ProcessEvent {
    public long end() {
      return offset + bytes.length;
    }
  }

  /**
   * The command itself has ended, and all that it wrote came before this. Its leftover children may
   * write on. Every later attachment reports it again.
   *
   * @param code 128 + n after signal n
   * @param stopped whether {@link Guest#stop} reached it while it ran
   * @param outOfMemory whether the kernel killed a process of this sandbox while the command ran
   * @param runTime from its start to its end
   */
  record Exited(int code, boolean timedOut, boolean stopped, boolean outOfMemory, Duration runTime)
      implements ProcessEvent {}

  /** Its whole tree is gone and all output is delivered. Always the last event. */
  record Drained() implements ProcessEvent {}
}
