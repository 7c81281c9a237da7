package dev.cubby.worker.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;

/** One process, held by a pidfd so that it is never mistaken for a later one with the same id. */
public final class PinnedProcess implements Closeable {
  private static final int SYS_PIDFD_SEND_SIGNAL = 424;
  private static final int SYS_PIDFD_OPEN = 434;
  private static final int SIGKILL = 9;
  private static final short POLLIN = 1;

  private final int pid;
  private final Descriptor descriptor;
  private boolean closed;

  private PinnedProcess(int pid, Descriptor descriptor) {
    this.pid = pid;
    this.descriptor = descriptor;
  }

  /** Empty if there is no such process. */
  public static Optional<PinnedProcess> of(int pid) throws IOException {
    try {
      Descriptor descriptor = new Descriptor(Libc.call("syscall", SYS_PIDFD_OPEN, pid, 0));
      return Optional.of(new PinnedProcess(pid, descriptor));
    } catch (SystemCallException e) {
      if (e.errno() == SystemCallException.ESRCH) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public int pid() {
    return pid;
  }

  /** False once it has exited, reaped or not, and after {@link #close}. */
  public synchronized boolean isAlive() throws IOException {
    return !closed && !awaitExit(Duration.ZERO);
  }

  /** Whether it exited in time. The caller must not close this meanwhile. */
  public boolean awaitExit(Duration patience) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment request = arena.allocate(JAVA_INT, 2);
      request.set(JAVA_INT, 0, descriptor.number());
      request.set(JAVA_SHORT, Integer.BYTES, POLLIN);
      return Libc.call("poll", request, 1, Math.clamp(patience.toMillis(), 0, Integer.MAX_VALUE))
          > 0;
    }
  }

  /** Does nothing if it is gone. */
  public synchronized void kill() throws IOException {
    try {
      if (!closed) {
        Libc.call("syscall", SYS_PIDFD_SEND_SIGNAL, descriptor, SIGKILL, Libc.NULL, 0);
      }
    } catch (SystemCallException e) {
      if (e.errno() != SystemCallException.ESRCH) {
        throw e;
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    descriptor.close();
  }
}
