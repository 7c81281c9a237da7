package dev.cubby.core.guest;

/**
 * Where a sandbox's guest listens.
 *
 * @param socket a Unix socket that the sandbox can neither see nor replace
 * @param token the secret with which this guest identifies itself to the egress gateway
 */
public record GuestAddress(String socket, String token) {
  @Override
  public String toString() {
    return socket;
  }
}
