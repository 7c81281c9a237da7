package dev.cubby.acceptance;

import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Tag;

@Tag("vm")
final class MicrovmNetworkTest extends NetworkSuite {
  MicrovmNetworkTest() {
    super("127.53.0.42", Isolation.MICROVM);
  }
}
