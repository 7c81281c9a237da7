package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;

final class NetworkTest extends NetworkSuite {
  NetworkTest() {
    super("127.53.0.40", Isolation.CONTAINER);
  }
}
