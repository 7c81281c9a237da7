package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Tag;

@Tag("slow")
final class GvisorNetworkTest extends NetworkSuite {
  GvisorNetworkTest() {
    super("127.53.0.43", Isolation.GVISOR);
  }
}
