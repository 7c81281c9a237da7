package dev.cubby.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The plain loopback copy: a GET sends one file, and a PUT of as many bytes is kept in another. The
 * JDK's HTTP server would be too easy to beat, as it reads a body 8 KiB at a time.
 */
final class PlainServer implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final byte[] buffer = new byte[256 << 10];
  private final Path source;
  private final Path target;

  PlainServer(Path source, Path target) throws IOException {
    this.source = source;
    this.target = target;
    Thread.ofPlatform().daemon().start(this::serve);
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve() {
    while (!listener.isClosed()) {
      try (Socket client = listener.accept()) {
        answer(client.getInputStream(), client.getOutputStream());
      } catch (IOException e) {
        if (!listener.isClosed()) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  private void answer(InputStream in, OutputStream out) throws IOException {
    long size = Files.size(source);
    if (readHead(in).startsWith("PUT ")) {
      writeHead(out, "100 Continue");
      try (OutputStream file = Files.newOutputStream(target)) {
        copy(in, file, size);
      }
      writeHead(out, "204 No Content");
    } else {
      writeHead(out, "200 OK\r\nContent-Length: " + size);
      try (InputStream file = Files.newInputStream(source)) {
        copy(file, out, size);
      }
    }
  }

  private static String readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException("The request ended within its head");
      }
      head.append((char) next);
    }
    return head.toString();
  }

  private static void writeHead(OutputStream out, String rest) throws IOException {
    out.write(("HTTP/1.1 " + rest + "\r\n\r\n").getBytes(US_ASCII));
  }

  private void copy(InputStream in, OutputStream out, long size) throws IOException {
    for (long left = size; left > 0; ) {
      int count = in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length));
      if (count == 0) {
        throw new EOFException(left + " bytes are missing");
      }
      out.write(buffer, 0, count);
      left -= count;
    }
  }
}
