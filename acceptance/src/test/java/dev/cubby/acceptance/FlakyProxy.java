package dev.cubby.acceptance;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;

/** Passes TCP connections on to a port on loopback, and cuts them all when it is told to. */
final class FlakyProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();

  FlakyProxy(int target) throws IOException {
    Thread.startVirtualThread(() -> {
      while (!listener.isClosed()) {
        try {
          Socket client = listener.accept();
          Thread.startVirtualThread(() -> join(client, target));
        } catch (IOException _) {
          // It was closed.
        }
      }
    });
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  void cutAll() {
    open.forEach(IOUtils::closeQuietly);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutAll();
  }

  private void join(Socket client, int target) {
    open.add(client);
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
      Thread.startVirtualThread(() -> copy(client, server));
      copy(server, client);
    } catch (IOException _) {
      // The server is down, which the client learns from the hang-up.
    } finally {
      open.remove(client);
    }
  }

  private static void copy(Socket from, Socket to) {
    try (to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException _) {
      // Either side has hung up.
    }
  }
}
