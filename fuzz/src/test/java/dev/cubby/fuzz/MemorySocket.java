package dev.cubby.fuzz;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.net.Socket;

/** A socket that is connected to nothing: it gives an input, and keeps what is written. */
public final class MemorySocket extends Socket {
  private final InputStream in;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  public MemorySocket(byte[] input) {
    in = new ByteArrayInputStream(input);
  }

  @Override
  public InputStream getInputStream() {
    return in;
  }

  @Override
  public ByteArrayOutputStream getOutputStream() {
    return out;
  }
}
