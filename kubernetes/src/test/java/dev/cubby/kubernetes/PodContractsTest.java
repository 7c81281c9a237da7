package dev.cubby.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.worker.DisksContract;
import dev.cubby.worker.SandboxRuntimeContract;
import dev.cubby.worker.Shell;
import dev.cubby.worker.SnapshotsContract;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Holds the runtime for Kubernetes to the contracts of the local one. */
@Tag("cluster")
final class PodContractsTest implements SandboxRuntimeContract, DisksContract, SnapshotsContract {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  @Override
  public SandboxRuntime runtime() {
    return cluster.machine().runtime();
  }

  @Override
  public Disks disks() {
    return cluster.machine().disks();
  }

  @Override
  public Snapshots snapshots() {
    return cluster.machine().snapshots();
  }

  @Override
  public boolean has(Limitation limitation) {
    return cluster.machine().has(limitation);
  }

  @Override
  public SandboxSpec newSpec() {
    return cluster.spec();
  }

  @Override
  public void killGuests() {
    cluster.killGuests();
  }

  @Override
  public void assertNothingRuns() {
    cluster.assertNoPods();
  }

  @Test
  void aGuestAnswersOnlyToItsOwnToken() {
    GuestAddress guest = runtime().start(newSpec());
    GuestAddress other = runtime().start(newSpec());

    for (String token : List.of("", other.token())) {
      assertThatThrownBy(() -> new Shell(new GuestAddress(guest.socket(), token)).run("true"))
          .hasMessageContaining("did not answer");
    }
    assertThat(
            new Shell(guest)
                .run("env; cat /proc/1/environ 2>&1 || true; ls /run/secrets 2>&1 || true"))
        .doesNotContain(guest.token(), "kubernetes.io");
  }

  @Test
  void aLayerIsDeletedOnceNothingNeedsIt() {
    SandboxSpec spec = newSpec();
    new Shell(runtime().start(spec)).run("echo kept > /workspace/note");
    SnapshotId snapshot = SnapshotId.random();
    snapshots().take(snapshot, spec.disk(), null);
    runtime().stop(spec.id());

    disks().delete(spec.disk());
    await().until(() -> cluster.layerBlobs() == cluster.imageLayers() + 1);

    SandboxSpec fork = newSpec();
    snapshots().restore(snapshot, fork.disk());
    snapshots().delete(snapshot);
    assertThat(new Shell(runtime().start(fork)).run("cat /workspace/note")).isEqualTo("kept");
  }
}
