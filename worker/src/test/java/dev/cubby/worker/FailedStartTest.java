package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class FailedStartTest {
  @RegisterExtension final TestMachine machine = new TestMachine("directory");

  @Test
  void leavesNothingNewAndSparesAnOldDisk() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec old = machine.spec();
    new Shell(worker.runtime().start(old)).run("echo kept > /workspace/note");
    worker.runtime().stop(old.id());

    Path shared = machine.installation().shared();
    Path aside = Files.move(shared, shared.resolveSibling("aside"));
    try {
      assertRefused(ErrorCode.INTERNAL, () -> worker.runtime().start(machine.spec()));
      CubbyException refusal = assertRefused(ErrorCode.INTERNAL, () -> worker.runtime().start(old));
      assertThat(refusal.next()).contains("cubby doctor");
    } finally {
      Files.move(aside, shared);
    }

    assertThat(worker.disks().list()).containsExactly(old.disk());
    assertNothingLeft();
    assertThat(new Shell(worker.runtime().start(old)).run("cat /workspace/note")).isEqualTo("kept");
  }

  @Test
  void oneCutShortAtAnyMomentLeavesNothing() throws IOException {
    for (int millis = 1; millis <= 16; millis += 3) {
      try (Worker worker = machine.startWorker(Map.of("sandbox.start-timeout", millis + "ms"))) {
        SandboxSpec spec = machine.spec();
        startOrTimeOut(worker, spec);
        assertThat(worker.disks().list()).isEmpty();
        assertNothingLeft();
      }
    }
  }

  @Test
  void aDiskThatCanStallTheRuntimeHoldsItNoLongerThanTheDeadline() throws IOException {
    SandboxSpec spec = machine.spec();
    try (Worker worker = machine.startWorker()) {
      new Shell(worker.runtime().start(spec)).run("cd /etc; rm group passwd; mkfifo group passwd");
      worker.runtime().stop(spec.id());
    }
    Worker impatient = machine.startWorker(Map.of("sandbox.start-timeout", "1s"));

    // Older versions of runc read those files, and newer ones do not.
    startOrTimeOut(impatient, spec);

    assertNothingLeft();
  }

  /** Undoes a start that beats the deadline. */
  private static void startOrTimeOut(Worker worker, SandboxSpec spec) {
    try {
      worker.runtime().start(spec);
      worker.runtime().stop(spec.id());
      worker.disks().delete(spec.disk());
    } catch (CubbyException e) {
      assertThat(e.getCause()).hasMessageContaining("took more than");
    }
  }

  private void assertNothingLeft() throws IOException {
    machine.assertNoContainers();
    Path data = machine.installation().workerData();
    assertThat(data.resolve("drafts")).isEmptyDirectory();
    eventually().until(() -> Folders.names(data.resolve("trash")).isEmpty());
  }
}
