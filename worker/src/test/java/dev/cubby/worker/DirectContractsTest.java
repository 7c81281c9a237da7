package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.SandboxRuntime;

final class DirectContractsTest extends LocalContracts {
  @Override
  public SandboxRuntime runtime() {
    return worker.runtime();
  }

  @Override
  public Disks disks() {
    return worker.disks();
  }
}
