package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Tag;

@Tag("slow")
final class GvisorContractsTest extends LocalContracts {
  GvisorContractsTest() {
    super(Isolation.GVISOR);
  }

  @Override
  public SandboxRuntime runtime() {
    return worker.runtime();
  }

  @Override
  public Disks disks() {
    return worker.disks();
  }
}
