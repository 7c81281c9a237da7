package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.Ids;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.image.ImageStore;
import dev.cubby.worker.image.SlimImage;
import dev.cubby.worker.linux.Folders;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

final class DirectContentsTest extends ContentsContract {
  @RegisterExtension final TestMachine machine = new TestMachine("btrfs");
  private Worker worker;

  @BeforeEach
  void startWorker() throws IOException {
    worker = machine.startWorker();
  }

  @Override
  Machine seams() {
    return worker.machine();
  }

  @Override
  SandboxSpec newSpec() {
    return machine.spec();
  }

  @Test
  void aSnapshotMovesToAnInstallationWithOtherIds(@TempDir Path data) throws IOException {
    SandboxSpec source = newSpec();
    Shell shell = new Shell(worker.runtime().start(source));
    RecordedTree.afterRandomOperations(shell, 1, 200);
    shell.python(
        """
        import os, struct
        open("/workspace/ping", "w").close()
        os.setxattr("/workspace/ping", "security.capability", struct.pack("<5I", 2 << 24, 1, 0, 0, 0))
        """);
    RecordedTree recorded = RecordedTree.of(shell);
    assertThat(recorded.toString()).contains("security.capability", "posix_acl");
    SnapshotId snapshot = SnapshotId.random();
    seams().snapshots().take(snapshot, source.disk(), null);
    ByteArrayInputStream layer = new ByteArrayInputStream(export(snapshot));

    String id = Ids.randomText(10);
    int otherIds = 0x7900_0000 + machine.installation().firstHostId() % 0x0600_0000;
    Installation other = new Installation(data, Path.of("/run/cubby", id), id, otherIds);
    Files.createDirectories(other.gatewaySocket().getParent());
    Settings settings = new Settings(Map.of("pool.size", "0", "disk.driver", "directory"));
    try (Worker there = new Worker(other, settings, _ -> {})) {
      SlimImage.ensure(new ImageStore(other), System.out);
      SandboxSpec copy = newSpec();
      there.machine().contents().importLayer(snapshot, copy.image(), 1 << 30, layer);
      there.snapshots().restore(snapshot, copy.disk());

      assertThat(RecordedTree.of(new Shell(there.runtime().start(copy))).lines())
          .containsExactlyElementsOf(recorded.lines());
    } finally {
      Teardown.run(other);
      Folders.delete(other.run());
      Folders.delete(other.workerData());
    }
  }
}
