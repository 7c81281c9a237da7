package dev.cubby.core.path;

import java.io.IOException;
import java.io.OutputStream;

/** A regular file, which stays the same one if its path is replaced. */
public interface OpenFile extends AutoCloseable {
  /** As it was on opening. A file of the kernel's, as in /proc, holds more or less than that. */
  long size();

  /** Copies up to {@code length} bytes and returns their number. It can be called once. */
  long copy(long offset, long length, OutputStream target) throws IOException;

  @Override
  void close();
}
