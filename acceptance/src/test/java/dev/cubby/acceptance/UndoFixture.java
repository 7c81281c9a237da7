package dev.cubby.acceptance;

import static dev.cubby.sdk.ExecRequest.shell;

import dev.cubby.core.id.SnapshotId;
import dev.cubby.sdk.ForkRequest;
import dev.cubby.sdk.Snapshot;
import dev.cubby.sdk.SnapshotClient;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.Step;
import dev.cubby.worker.rpc.WorkerClient;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;

/**
 * Gives each test a sandbox with automatic checkpoints, and deletes the snapshots that it named.
 */
abstract class UndoFixture extends SandboxFixture {
  /** Awkward in a URL, and no other test's. */
  final String name = "état 1/2 ?#% " + UUID.randomUUID();

  @Override
  StartRequest.Builder request() {
    return super.request().checkpoints(true);
  }

  @AfterEach
  void deleteSnapshots() {
    SnapshotClient snapshots = cubby.client().snapshots();
    snapshots.list().stream()
        .filter(snapshot -> snapshot.name().startsWith(name))
        .forEach(snapshot -> snapshots.delete(snapshot.id()));
  }

  /** Runs a command that must succeed, and returns its step once its changes are known. */
  Step step(String cmd) {
    return compared(succeeded(exec(shell(cmd).waitUpTo(PATIENCE))).stepId());
  }

  Step compared(String stepId) {
    return patiently().until(() -> recorded(stepId), step -> step.changes() != null);
  }

  Step recorded(String stepId) {
    return steps().stream().filter(step -> step.id().equals(stepId)).findFirst().orElseThrow();
  }

  /** Oldest first. Unlike a status, this needs no worker. */
  List<Step> steps() {
    return sandbox().steps(null).steps().reversed();
  }

  List<Snapshot> checkpoints() {
    return sandbox().checkpoints(null).checkpoints();
  }

  List<String> fork(ForkRequest request) {
    return sandbox().fork(request).sandboxes().stream().map(fork -> adopt(fork.id())).toList();
  }

  /** What the worker really has. */
  List<String> snapshotsOnDisk() {
    return WorkerClient.of(cubby.installation()).snapshots().list().stream()
        .map(SnapshotId::value)
        .toList();
  }
}
