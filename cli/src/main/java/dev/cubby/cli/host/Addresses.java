package dev.cubby.cli.host;

import dev.cubby.core.link.PublicUrl;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Where the server listens, and the URLs that follow from it. */
record Addresses(InetAddress listen, int port, Optional<URI> publicUrl, boolean secure) {
  static Addresses of(Settings settings) {
    String listen = settings.get(Settings.LISTEN);
    try {
      return new Addresses(
          InetAddress.getByName(listen),
          settings.get(Settings.PORT),
          settings.get(Settings.PUBLIC_URL),
          !settings.get(Settings.TLS_CERTIFICATE).isEmpty());
    } catch (UnknownHostException _) {
      throw CubbyException.invalid(
          "Cubby cannot listen on \"%s\", which is not an address.".formatted(listen),
          "Give --listen an address with no port, such as 127.0.0.1, or 0.0.0.0 for all.");
    }
  }

  /** For callers on this machine. */
  URI local() {
    return PublicUrl.local(listen, port);
  }

  /** The one to give to agents. */
  URI advertised() {
    return publicUrl.orElseGet(this::local);
  }

  /** Fails now where the server would fail later, after the image has been built. */
  void requireFree() throws IOException {
    if (!canBind(0)) {
      throw CubbyException.invalid(
          "Cubby cannot listen on %s, which is not an address of this machine."
              .formatted(listen.getHostAddress()),
          "Give --listen one from `ip address`, or 0.0.0.0 for all.");
    }
    if (!canBind(port)) {
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Port %d on %s is already in use.".formatted(port, listen.getHostAddress()),
          "Choose another with --port, or stop the program that `ss -ltnp` shows on it.");
    }
    Path limit = Path.of("/proc/sys/net/ipv4/ip_unprivileged_port_start");
    int lowest =
        Files.exists(limit) ? Integer.parseInt(Files.readAllLines(limit).getFirst()) : 1024;
    if (port < lowest) {
      throw CubbyException.invalid(
          "Port %d needs privileges, and the server runs with none.".formatted(port),
          "Choose a port from %d up. A proxy can serve port %d: give its URL as --public-url."
              .formatted(lowest, port));
    }
  }

  private boolean canBind(int wanted) {
    try (ServerSocket socket = new ServerSocket(wanted, 1, listen)) {
      return socket.isBound();
    } catch (IOException _) {
      return false;
    }
  }
}
