package dev.cubby.worker;

import static dev.cubby.core.runtime.Snapshots.Outcome.COSTLY;
import static dev.cubby.core.runtime.Snapshots.Outcome.TAKEN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.SandboxSpec;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

final class DirectoryDriverTest extends DriverContracts {
  DirectoryDriverTest() {
    super("directory");
  }

  @Test
  void aCheckpointIsLeftOutIfItWouldCopyTooMuchButWhatIsSharedIsFree() throws IOException {
    worker.close();
    worker =
        machine.startWorker(
            Map.of("checkpoint.cheap-bytes", "1 MiB", "checkpoint.cheap-files", "20"));
    SandboxSpec spec = newSpec();
    Shell shell = new Shell(runtime().start(spec));
    SnapshotId named = SnapshotId.random();
    SnapshotId cheap = SnapshotId.random();

    shell.run("head -c 2M /dev/urandom > /workspace/large");
    assertThat(snapshots().checkpoint(named, spec.disk(), null)).isEqualTo(COSTLY);
    assertThat(snapshots().list()).isEmpty();

    snapshots().take(named, spec.disk(), null);
    shell.run("touch /workspace/small");
    assertThat(snapshots().checkpoint(cheap, spec.disk(), named)).isEqualTo(TAKEN);

    SandboxSpec fork = newSpec();
    snapshots().restore(cheap, fork.disk());
    new Shell(runtime().start(fork)).run("touch /workspace/other");
    assertThat(snapshots().checkpoint(SnapshotId.random(), fork.disk(), cheap)).isEqualTo(TAKEN);

    shell.run("touch /workspace/{1..20}");
    assertThat(snapshots().checkpoint(SnapshotId.random(), spec.disk(), cheap)).isEqualTo(COSTLY);
  }

  @Test
  @Tag("root")
  void anInstallationKeepsThisDriverForAsLongAsItHasDisks() throws IOException {
    SandboxSpec spec = newSpec();
    runtime().start(spec);
    runtime().stop(spec.id());
    worker.close();

    worker = machine.startWorker(Map.of("disk.driver", "btrfs"));
    assertThat(disks().storage().driver()).isEqualTo("directory");
    assertThat(disks().storage().caveat()).contains("made by the directory driver");

    disks().delete(spec.disk());
    worker.close();
    assertThat(machine.startWorker(Map.of("disk.driver", "auto")).disks().storage().driver())
        .isEqualTo("btrfs");
  }
}
