package dev.cubby.core.guest;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands in for the other end of a Unix socket, with a thread for each connection. */
final class Peer implements AutoCloseable {
  interface Behaviour {
    void serve(SocketChannel connection) throws IOException, InterruptedException;
  }

  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final ServerSocketChannel listener;
  private final Path socket;

  Peer(Path socket, Behaviour behaviour) throws IOException {
    this.socket = socket;
    // The shortest queue, so that callers meet a full one.
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    listener.bind(UnixDomainSocketAddress.of(socket), 1);
    Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw-rw-"));
    threads.execute(() -> acceptAll(behaviour));
  }

  private void acceptAll(Behaviour behaviour) {
    try {
      while (true) {
        SocketChannel connection = listener.accept();
        threads.execute(() -> serve(connection, behaviour));
      }
    } catch (IOException _) {
      // The listener was closed.
    }
  }

  private static void serve(SocketChannel connection, Behaviour behaviour) {
    try (connection) {
      behaviour.serve(connection);
    } catch (IOException | InterruptedException _) {
      // The caller hung up, or the test is over.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
    threads.close();
    Files.delete(socket);
  }
}
