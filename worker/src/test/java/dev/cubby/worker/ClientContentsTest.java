package dev.cubby.worker;

import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

final class ClientContentsTest extends ContentsContract {
  @RegisterExtension final TestMachine machine = new TestMachine("directory");

  @BeforeEach
  void startWorker() throws IOException {
    machine.startWorker();
  }

  @Override
  protected Machine seams() {
    return WorkerClient.of(machine.installation());
  }

  @Override
  protected SandboxSpec newSpec() {
    return machine.spec();
  }
}
