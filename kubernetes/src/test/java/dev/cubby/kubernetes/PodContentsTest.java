package dev.cubby.kubernetes;

import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.worker.ContentsContract;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("cluster")
final class PodContentsTest extends ContentsContract {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  @Override
  protected Machine seams() {
    return cluster.machine();
  }

  @Override
  protected SandboxSpec newSpec() {
    return cluster.spec();
  }
}
