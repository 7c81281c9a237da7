package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.SandboxRuntime;

final class ClientContractsTest extends LocalContracts {
  @Override
  public SandboxRuntime runtime() {
    return new WorkerClient(machine.installation()).runtime();
  }

  @Override
  public Disks disks() {
    return new WorkerClient(machine.installation()).disks();
  }
}
