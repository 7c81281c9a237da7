package dev.cubby.worker;

import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.sdk.Isolation;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a worker, and one sandbox that has a kernel of its own. */
abstract class OwnKernelFixture {
  @RegisterExtension final TestMachine machine;
  Worker worker;
  SandboxSpec spec;
  Shell shell;

  OwnKernelFixture(Isolation isolation) {
    machine = new TestMachine("auto", isolation);
  }

  @BeforeEach
  void startSandbox() throws IOException {
    worker = machine.startWorker();
    spec = machine.spec();
    shell = Shell.start(worker, spec);
  }
}
