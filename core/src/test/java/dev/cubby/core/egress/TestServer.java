package dev.cubby.core.egress;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP server that hands each connection to a function, then closes it. */
final class TestServer implements AutoCloseable {
  interface Handler {
    void handle(Socket connection) throws IOException, InterruptedException;
  }

  final AtomicInteger accepted = new AtomicInteger();
  private final ServerSocket listener;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  TestServer(String address, int port, Handler handler) throws IOException {
    listener = new ServerSocket(port, 1000, InetAddress.ofLiteral(address));
    var _ =
        threads.submit(() -> {
          while (true) {
            Socket connection = listener.accept();
            accepted.incrementAndGet();
            var _ = threads.submit(() -> handle(connection, handler));
          }
        });
  }

  static TestServer onLoopback(Handler handler) throws IOException {
    return new TestServer("127.0.0.1", 0, handler);
  }

  static void echo(Socket connection) throws IOException {
    connection.getInputStream().transferTo(connection.getOutputStream());
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    threads.close();
  }

  private static Socket handle(Socket connection, Handler handler)
      throws IOException, InterruptedException {
    try (connection) {
      handler.handle(connection);
      return connection;
    }
  }
}
