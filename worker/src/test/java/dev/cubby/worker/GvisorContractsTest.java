package dev.cubby.worker;

import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Tag;

@Tag("slow")
final class GvisorContractsTest extends LocalContracts {
  GvisorContractsTest() {
    super(Isolation.GVISOR);
  }
}
