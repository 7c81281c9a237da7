package dev.cubby.core.link;

import dev.cubby.core.settings.Settings;
import java.io.UncheckedIOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;

/** Where callers reach Cubby. It never depends on a request's headers, which anyone can write. */
public final class PublicUrl {
  private PublicUrl() {}

  /** The origin of the URLs that Cubby returns, but for {@link #forPeople}. */
  public static URI of(Settings settings) {
    return settings
        .get(Settings.PUBLIC_URL)
        .orElseGet(
            () -> local(address(settings.get(Settings.LISTEN)), settings.get(Settings.PORT)));
  }

  /**
   * The origin of the dashboard's pages, which may be opened on a phone. Previews on ports have its
   * host, or a review's frame would be refused their cookie.
   */
  public static URI forPeople(Settings settings) {
    return settings
        .get(Settings.PUBLIC_URL)
        .orElseGet(() -> {
          InetAddress listen = address(settings.get(Settings.LISTEN));
          return local(
              listen.isAnyLocalAddress() ? NetworkAddress.OWN.orElse(listen) : listen,
              settings.get(Settings.PORT));
        });
  }

  /** For callers on this machine. */
  public static URI local(InetAddress listen, int port) {
    String host;
    if (listen.isAnyLocalAddress()) {
      host = "127.0.0.1";
    } else if (listen instanceof Inet6Address) {
      host = listen.isLoopbackAddress() ? "[::1]" : "[" + listen.getHostAddress() + "]";
    } else {
      host = listen.getHostAddress();
    }
    return URI.create("http://" + host + ":" + port);
  }

  @SuppressWarnings("AddressSelection") // The server listens on this same first address.
  public static InetAddress address(String listen) {
    try {
      return InetAddress.getByName(listen);
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }
}
