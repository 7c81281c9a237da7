package dev.cubby.worker;

import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Tag;

@Tag("vm")
final class MicrovmContractsTest extends LocalContracts {
  MicrovmContractsTest() {
    super(Isolation.MICROVM);
  }
}
