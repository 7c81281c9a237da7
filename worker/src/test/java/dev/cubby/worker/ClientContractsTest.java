package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.worker.rpc.WorkerClient;

final class ClientContractsTest extends LocalContracts implements DisksContract {
  @Override
  public SandboxRuntime runtime() {
    return WorkerClient.of(machine.installation()).runtime();
  }

  @Override
  public Disks disks() {
    return WorkerClient.of(machine.installation()).disks();
  }
}
