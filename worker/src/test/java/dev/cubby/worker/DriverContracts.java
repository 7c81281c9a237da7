package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.Snapshots;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Holds one disk driver to the contracts. */
abstract class DriverContracts implements DisksContract, SnapshotsContract {
  @RegisterExtension final TestMachine machine;
  Worker worker;

  DriverContracts(String driver) {
    machine = new TestMachine(driver);
  }

  @BeforeEach
  void startWorker() throws IOException {
    worker = machine.startWorker();
  }

  @Override
  public SandboxRuntime runtime() {
    return worker.runtime();
  }

  @Override
  public Disks disks() {
    return worker.disks();
  }

  @Override
  public Snapshots snapshots() {
    return worker.snapshots();
  }

  @Override
  public SandboxSpec newSpec() {
    return machine.spec();
  }
}
