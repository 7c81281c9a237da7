package dev.cubby.core.guest;

/**
 * Where a sandbox's guest listens.
 *
 * @param socket the path of a Unix socket that the sandbox can neither see nor replace, or an IP
 *     address
 * @param token the secret with which this guest identifies itself to the egress gateway. On a
 *     network, it also asks the server for it.
 */
public record GuestAddress(String socket, String token) {
  public boolean isOnNetwork() {
    return !socket.startsWith("/");
  }

  @Override
  public String toString() {
    return socket;
  }
}
