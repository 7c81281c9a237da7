package dev.cubby.core.tar;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** Keeps the tar library from reading a header, or padding, of any length. */
public final class RationedStream extends ProxyInputStream {
  private long allowance = Long.MAX_VALUE;

  public RationedStream(InputStream plain) {
    super(plain);
  }

  /** From now on, reading fails after that many bytes. */
  public void allow(long bytes) {
    allowance = bytes;
  }

  @Override
  protected void afterRead(int count) throws IOException {
    allowance -= Math.max(count, 0);
    if (allowance < 0) {
      throw new IOException("a header, or what follows the last entry, is too long");
    }
  }
}
