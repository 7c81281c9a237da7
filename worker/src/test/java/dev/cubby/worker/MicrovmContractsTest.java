package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.sdk.Isolation;
import org.junit.jupiter.api.Tag;

@Tag("vm")
final class MicrovmContractsTest extends LocalContracts {
  MicrovmContractsTest() {
    super(Isolation.MICROVM);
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
