package dev.cubby.core.egress;

/**
 * Where a sandbox wants to connect.
 *
 * @param host the name that it looked up, or else the IPv4 address that it dialled
 */
record Destination(String host, int port) {
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
