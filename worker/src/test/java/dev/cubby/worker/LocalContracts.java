package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.sdk.Isolation;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Holds a worker on this machine to the contracts, called directly unless a subclass has another
 * way.
 */
abstract class LocalContracts implements SandboxRuntimeContract {
  @RegisterExtension final TestMachine machine;
  Worker worker;

  LocalContracts() {
    this(Isolation.CONTAINER);
  }

  LocalContracts(Isolation isolation) {
    machine = new TestMachine("auto", isolation);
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
  public SandboxSpec newSpec() {
    return machine.spec();
  }

  @Override
  public void killGuests() {
    machine.guests().forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public void assertNothingRuns() throws IOException {
    machine.assertNoContainers();
  }
}
