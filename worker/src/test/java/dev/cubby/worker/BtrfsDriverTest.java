package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("root")
final class BtrfsDriverTest extends DriverContracts {
  private static final long MIB = 1 << 20;
  private static final Limits SMALL = new Limits(1, 512 * MIB, 256, 64 * MIB);

  BtrfsDriverTest() {
    super("btrfs");
  }

  @Test
  void aFullDiskStartsAndCanBeEmptiedWhileOthersWriteOn() {
    SandboxSpec spec = machine.spec(SMALL);
    assertFull(new Shell(runtime().start(spec)), "cat /dev/zero > /workspace/filler");
    write(new Shell(runtime().start(machine.spec(SMALL))), "other", 50);
    runtime().stop(spec.id());

    Shell shell = new Shell(runtime().start(spec));

    assertFull(shell, "head -c 2M /dev/zero > /workspace/more");
    shell.run("rm /workspace/filler");
    eventuallyWrite(shell, "again", 55);
  }

  @Test
  void aFileOfTheImageThatHasFilledTheDiskCanBeDeleted() {
    Shell shell = new Shell(runtime().start(machine.spec(SMALL)));
    assertFull(shell, "dd if=/dev/zero of=/etc/issue bs=4k");

    eventually().untilAsserted(() -> shell.run("rm /etc/issue"));

    eventuallyWrite(shell, "again", 55);
  }

  @Test
  void whatOnlySnapshotsHoldDoesNotCountNorDoesDeletingThemGiveMore() {
    SandboxSpec spec = machine.spec(SMALL);
    Shell shell = new Shell(runtime().start(spec));
    for (int round = 0; round < 3; round++) {
      eventuallyWrite(shell, "data", 50);
      snapshots().take(SnapshotId.random(), spec.disk(), null);
      assertFull(shell, "head -c 20M /dev/zero > /workspace/more");
      shell.run("rm /workspace/*");
    }
    snapshots().list().forEach(snapshots()::delete);
    eventuallyWrite(shell, "data", 50);
    // The kernel frees their data in its own time, and the limit follows that a moment later.
    eventually().untilAsserted(() -> assertFull(shell, "head -c 20M /dev/zero > /workspace/more"));
  }

  @Test
  void aCheckpointOrAMeasurementGivesBackAtOnceWhatWasDeleted() {
    SandboxSpec spec = machine.spec(SMALL);
    Shell shell = new Shell(runtime().start(spec));
    for (int round = 0; round < 4; round++) {
      write(shell, "data", 50);
      snapshots().take(SnapshotId.random(), spec.disk(), null);
      shell.run("rm /workspace/data");
      if (round % 2 == 0) {
        snapshots().checkpoint(SnapshotId.random(), spec.disk(), null);
      } else {
        assertThat(disks().usedBytes(spec.disk())).isLessThan(MIB);
      }
    }
    write(shell, "data", 50);
    assertFull(shell, "head -c 20M /dev/zero > /workspace/more");
  }

  @Test
  void aPoolThatWasCopiedSparseIsAllocatedAgain() throws Exception {
    SandboxSpec spec = newSpec();
    new Shell(runtime().start(spec)).run("echo kept > /workspace/note");
    worker.close();
    Teardown.run(machine.installation());
    Path copy = pool().resolveSibling("copy");
    new ProcessBuilder("cp", "--sparse=always", pool().toString(), copy.toString())
        .start()
        .waitFor();
    Files.move(copy, pool(), StandardCopyOption.REPLACE_EXISTING);
    assertThat(Folders.usedBytes(pool())).isLessThan(Files.size(pool()) / 2);

    worker = machine.startWorker();

    assertThat(Folders.usedBytes(pool())).isGreaterThanOrEqualTo(Files.size(pool()));
    assertThat(new Shell(runtime().start(spec)).run("cat /workspace/note")).isEqualTo("kept");
  }

  @Test
  void aPoolWithRoomTakesNewWorkOnAHostSomewhatBelowItsReserve() throws IOException {
    worker.close();
    long reserve = HostSpace.freeBytes(pool()) * 3 / 2;
    worker = machine.startWorker(Map.of("disk.reserve", reserve / MIB + " MiB"));
    SandboxSpec spec = newSpec();
    SandboxSpec fork = newSpec();
    SnapshotId snapshot = SnapshotId.random();

    new Shell(runtime().start(spec)).run("echo kept > /workspace/note");
    snapshots().take(snapshot, spec.disk(), null);
    snapshots().restore(snapshot, fork.disk());

    assertThat(new Shell(runtime().start(fork)).run("cat /workspace/note")).isEqualTo("kept");
  }

  @Test
  void aRestoredDiskIsChargedForWhatItInheritedAlsoByTheNextWorker() throws IOException {
    SandboxSpec spec = machine.spec(SMALL);
    write(new Shell(runtime().start(spec)), "inherited", 50);
    SnapshotId snapshot = SnapshotId.random();
    snapshots().take(snapshot, spec.disk(), null);
    SandboxSpec fork = machine.spec(SMALL);
    snapshots().restore(snapshot, fork.disk());
    Shell shell = new Shell(runtime().start(fork));
    assertFull(shell, "head -c 20M /dev/zero > /workspace/more");

    worker.close();
    worker = machine.startWorker();

    assertThat(machine.loopDevices()).containsExactly("1");
    assertThat(disks().list()).containsExactlyInAnyOrder(spec.disk(), fork.disk());
    assertFull(shell, "head -c 20M /dev/zero > /workspace/more");
    shell.run("rm /workspace/*");
    eventuallyWrite(shell, "again", 55);
    // A measurement that the deletion overtook allows too much, until the next.
    eventually().untilAsserted(() -> assertFull(shell, "head -c 20M /dev/zero > /workspace/more"));
  }

  @Test
  void thePoolIsReleasedByTeardownAndKeepsItsDisksWhateverTheSetting() throws IOException {
    SandboxSpec spec = newSpec();
    new Shell(runtime().start(spec)).run("echo kept > /workspace/note");
    worker.close();
    Teardown.run(machine.installation());
    assertThat(machine.loopDevices()).isEmpty();

    worker = machine.startWorker(Map.of("disk.driver", "directory"));

    assertThat(disks().storage().driver()).isEqualTo("btrfs");
    assertThat(new Shell(runtime().start(spec)).run("cat /workspace/note")).isEqualTo("kept");
  }

  @Test
  void aDamagedOrMissingPoolStopsTheWorkerInsteadOfShowingEmpty() throws IOException {
    worker.close();
    Teardown.run(machine.installation());

    Files.write(pool(), new byte[1 << 20], StandardOpenOption.WRITE);
    assertThat(assertRefused(ErrorCode.UNAVAILABLE, machine::startWorker))
        .hasMessageContaining("could not be mounted");

    Teardown.run(machine.installation());
    Files.delete(pool());
    assertThat(assertRefused(ErrorCode.UNAVAILABLE, machine::startWorker))
        .hasMessageContaining("is missing");
  }

  @Test
  void thePoolGrowsAheadOfAFastWriterAndIsNeverSparse() throws IOException {
    long before = disks().storage().poolBytes();
    Shell shell =
        new Shell(runtime().start(machine.spec(new Limits(2, 2048 * MIB, 256, 4096 * MIB))));

    write(shell, "large", 1200);

    assertThat(before).isEqualTo(1024 * MIB);
    assertThat(disks().storage().poolBytes()).isGreaterThan(1200 * MIB);
    shell.run("rm /workspace/large");
    worker.close();
    assertThat(Folders.usedBytes(pool())).isGreaterThanOrEqualTo(Files.size(pool()));
  }

  private Path pool() {
    return machine.installation().workerData().resolve("pool.btrfs");
  }

  private static void write(Shell shell, String name, int mebibytes) {
    shell.run("dd if=/dev/zero of=/workspace/%s bs=1M count=%d".formatted(name, mebibytes));
  }

  private static void eventuallyWrite(Shell shell, String name, int mebibytes) {
    eventually().untilAsserted(() -> write(shell, name, mebibytes));
  }

  private static void assertFull(Shell shell, String script) {
    assertThat(shell.attempt(script).output()).contains("Disk quota exceeded");
  }
}
