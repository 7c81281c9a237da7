package dev.cubby.core.guest;

/**
 * An attachment to one command's events, used by one thread; only {@link #close} may come from
 * another. While it is open, a full buffer slows the command and nothing is lost. A new attachment
 * to the same command ends the earlier one.
 */
public interface ProcessStream extends AutoCloseable {
  /** The command's process id in the sandbox; 0 from a guest that does not say. */
  int pid();

  /**
   * Blocks until the next event.
   *
   * @throws CubbyException {@code UNAVAILABLE} if the connection ends or the guest breaks protocol
   */
  ProcessEvent next();

  /** Whether {@link #next} has data already, so that callers can store events in batches. */
  boolean hasBuffered();

  /** Lets the guest free the output before {@code cursor}. */
  void acknowledge(OutputCursor cursor);

  /** After {@link ProcessEvent.Drained}: lets the guest forget the command. */
  void release();

  @Override
  void close();
}
