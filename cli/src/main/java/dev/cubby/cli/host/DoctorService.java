package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.Finding;
import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * Runs {@code doctor}'s checks for the server, which lacks the rights. It reads nothing from its
 * callers.
 */
final class DoctorService implements Closeable {
  /** So that a page that keeps asking cannot keep the machine busy. */
  private static final Duration FRESH_FOR = Duration.ofSeconds(5);

  private final Path socket;
  private final ServerSocketChannel listener;
  private final Supplier<List<Finding>> checks;

  private DoctorService(Path socket, Supplier<List<Finding>> checks) throws IOException {
    this.socket = socket;
    this.listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    this.checks = checks;
  }

  static DoctorService start(Installation installation, Supplier<List<Finding>> checks)
      throws IOException {
    DoctorService service = new DoctorService(installation.doctorSocket(), checks);
    Files.deleteIfExists(service.socket);
    service.listener.bind(UnixDomainSocketAddress.of(service.socket));
    Files.setAttribute(service.socket, "unix:uid", installation.serverId());
    Files.setAttribute(service.socket, "unix:mode", 0600);
    Thread.ofPlatform().daemon().name("doctor").start(service::serve);
    return service;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    Files.deleteIfExists(socket);
  }

  private void serve() {
    byte[] answer = null;
    long answeredAt = 0;
    while (listener.isOpen()) {
      try (SocketChannel caller = listener.accept()) {
        if (answer == null || System.nanoTime() - answeredAt > FRESH_FOR.toNanos()) {
          answer = Json.MAPPER.writeValueAsBytes(checks.get());
          answeredAt = System.nanoTime();
        }
        Channels.newOutputStream(caller).write(answer);
      } catch (IOException | CubbyException _) {
        // The caller has left, or says that the machine could not be checked.
      }
    }
  }
}
