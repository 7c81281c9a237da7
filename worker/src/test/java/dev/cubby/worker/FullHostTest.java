package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.oci.Digests;
import dev.cubby.core.runtime.Blueprint;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.SnapshotContents;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.image.ImageStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker whose data directory is on a small file system of this test's own. */
@Tag("slow")
@Tag("root")
final class FullHostTest {
  private static final long MIB = 1 << 20;
  private static final long RESERVE = 64 * MIB;

  @RegisterExtension final TestMachine machine = new TestMachine();
  private Path image;
  private Installation small;
  private Worker worker;
  private long leastFreeBytes = Long.MAX_VALUE;

  @BeforeEach
  void mountASmallFileSystem() throws IOException {
    Installation home = machine.installation();
    // The image stays on the large file system, so it must need nothing more from the small one.
    try (Worker roomy = machine.startWorker(Map.of("disk.driver", "directory"))) {
      roomy.snapshots().lowerLayers(machine.slim());
    }
    image = home.data().resolveSibling("small.ext4");
    Path data = Files.createDirectory(home.data().resolveSibling("small"));
    small = new Installation(data, home.run(), home.id(), home.firstHostId());
    host("mkfs.ext4", "-q", "-m0", image.toString(), "512M");
    host("mount", "-o", "loop", image.toString(), data.toString());
    Files.createSymbolicLink(
        Files.createDirectory(small.workerData()).resolve("images"),
        home.workerData().resolve("images"));
  }

  @AfterEach
  void unmountIt() throws IOException {
    try {
      if (worker != null) {
        worker.close();
      }
      Teardown.run(small);
    } finally {
      host("umount", "--lazy", small.data().toString());
      Files.delete(small.data());
      Files.delete(image);
    }
    eventually().until(() -> machine.loopDevices().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"btrfs", "directory"})
  void refusesNewWorkAndDamagesNothing(String driver) throws IOException {
    start(driver, "256 MiB");
    SandboxSpec kept = machine.spec();
    SandboxSpec spare = machine.spec();
    worker.runtime().start(spare);
    Shell shell = new Shell(worker.runtime().start(kept));
    String sum = shell.run("head -c 8M /dev/urandom | tee /workspace/data | md5sum");
    SnapshotId snapshot = SnapshotId.random();
    worker.snapshots().take(snapshot, kept.disk(), null);
    Path filler = small.data().resolve("filler");
    host("fallocate", "-l", "" + (HostSpace.freeBytes(small.data()) - 2 * MIB), filler.toString());

    shell.run("echo changed > /workspace/note");
    assertNoCapacity(kept, snapshot);
    worker.runtime().stop(kept.id());
    worker.runtime().stop(spare.id());
    worker.disks().delete(spare.disk());
    worker.close();
    Teardown.run(small);
    start(driver, "256 MiB");

    assertThat(new Shell(worker.runtime().start(kept)).run("md5sum < /workspace/data"))
        .isEqualTo(sum);
    assertThat(worker.disks().list()).containsExactly(kept.disk());
    assertThat(worker.snapshots().list()).containsExactly(snapshot);
    Files.delete(filler);
    SandboxSpec fork = machine.spec();
    worker.snapshots().restore(snapshot, fork.disk());
    assertThat(new Shell(worker.runtime().start(fork)).run("md5sum < /workspace/data"))
        .isEqualTo(sum);
  }

  @Test
  void aPoolStopsShortOfTheReserveAndItsDisksStillStart() throws IOException {
    start("btrfs", "256 MiB");
    SandboxSpec spec = machine.spec();
    Shell shell = new Shell(worker.runtime().start(spec));
    SnapshotId snapshot = SnapshotId.random();
    worker.snapshots().take(snapshot, spec.disk(), null);

    assertThat(shell.attempt("cat /dev/zero > /workspace/filler").output())
        .contains("No space left on device");
    assertThat(shell.attempt("cd /workspace; split -a6 -b2000 /dev/zero").output())
        .contains("No space left on device");

    assertThat(HostSpace.freeBytes(small.data())).isGreaterThanOrEqualTo(RESERVE);
    eventually()
        .untilAsserted(() ->
            assertRefused(
                ErrorCode.NO_CAPACITY,
                () -> worker.snapshots().restore(snapshot, DiskId.random())));
    assertNoCapacity(spec, snapshot);
    worker.runtime().stop(spec.id());
    new Shell(worker.runtime().start(spec)).run("rm /workspace/filler");
    eventually()
        .ignoreException(CubbyException.class)
        .untilAsserted(() -> worker.snapshots().take(SnapshotId.random(), spec.disk(), null));
  }

  @Test
  void aCopyThatWouldEatTheReserveIsGivenUp() throws IOException {
    start("directory", "256 MiB");
    SandboxSpec spec = machine.spec();
    new Shell(worker.runtime().start(spec)).run("head -c 230M /dev/zero > /workspace/large");
    long free = HostSpace.freeBytes(small.data());

    assertRefused(
        ErrorCode.NO_CAPACITY,
        () -> worker.snapshots().take(SnapshotId.random(), spec.disk(), null));

    assertThat(worker.snapshots().list()).isEmpty();
    eventually().until(() -> HostSpace.freeBytes(small.data()) > free - MIB);
  }

  @Test
  void anImageLargerThanTheFreeSpaceStopsAtTheReserve() throws IOException {
    Installation here = new Installation(small.data().resolve("other"), small.run(), "other", 0);
    Files.createDirectories(here.workerData());
    ImageStore store = new ImageStore(here, new Settings(Map.of("disk.reserve", "64 MiB")));
    Blueprint.Layer any = new Blueprint.Layer(Long.MAX_VALUE, Digests.of(new byte[0]));
    Blueprint blueprint = new Blueprint(List.of(any), Map.of(), "", "", List.of());

    assertRefused(ErrorCode.NO_CAPACITY, () -> store.add(blueprint, layerOf(600)));

    assertThat(leastFreeBytes).isGreaterThan(RESERVE - 2 * MIB);
    assertThat(store.stored()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"btrfs", "directory"})
  void anImportMayOutgrowThePoolButStopsAtTheReserve(String driver) throws IOException {
    start(driver, "256 MiB");
    SnapshotContents contents = worker.machine().contents();
    SnapshotId kept = SnapshotId.random();

    contents.importLayer(kept, machine.slim(), Long.MAX_VALUE, layerOf(260));
    assertRefused(
        ErrorCode.NO_CAPACITY,
        () ->
            contents.importLayer(
                SnapshotId.random(), machine.slim(), Long.MAX_VALUE, layerOf(600)));

    assertThat(leastFreeBytes).isGreaterThan(RESERVE - 2 * MIB);
    assertThat(worker.snapshots().list()).containsExactly(kept);
    assertThat(worker.snapshots().needs(machine.slim())).isTrue();
    assertThat(worker.snapshots().needs(Digests.of(new byte[0]))).isFalse();
  }

  @Test
  void withNoRoomForAPoolAutoFallsBackAndSaysWhy() throws IOException {
    assertThat(assertRefused(ErrorCode.UNAVAILABLE, () -> start("btrfs", "1 GiB")))
        .hasMessageContaining("disk.step");

    start("auto", "1 GiB");

    assertThat(worker.disks().storage().driver()).isEqualTo("directory");
    assertThat(worker.disks().storage().caveat()).contains("disk.step", "Free some space");
  }

  /** A layer of one file, which notes the host's free space as it is read. */
  private InputStream layerOf(int mebibytes) {
    TarArchiveEntry entry = new TarArchiveEntry("large");
    entry.setSize(mebibytes * MIB);
    byte[] header = new byte[512];
    entry.writeEntryHeader(header);
    byte[] noise = new byte[(int) MIB];
    new Random(1).nextBytes(noise);
    List<InputStream> parts = new ArrayList<>(List.of(new ByteArrayInputStream(header)));
    for (int part = 0; part < mebibytes; part++) {
      parts.add(
          new ByteArrayInputStream(noise) {
            @Override
            public void close() {
              leastFreeBytes = Math.min(leastFreeBytes, HostSpace.freeBytes(small.data()));
            }
          });
    }
    parts.add(new ByteArrayInputStream(new byte[1024]));
    return new SequenceInputStream(Collections.enumeration(parts));
  }

  private void assertNoCapacity(SandboxSpec spec, SnapshotId snapshot) {
    Snapshots snapshots = worker.snapshots();
    SnapshotId id = SnapshotId.random();
    assertRefused(ErrorCode.NO_CAPACITY, () -> worker.runtime().start(machine.spec()));
    assertRefused(ErrorCode.NO_CAPACITY, () -> snapshots.take(id, spec.disk(), snapshot));
    assertRefused(ErrorCode.NO_CAPACITY, () -> snapshots.checkpoint(id, spec.disk(), snapshot));
    assertRefused(ErrorCode.NO_CAPACITY, () -> snapshots.restore(snapshot, DiskId.random()));
  }

  private void start(String driver, String step) throws IOException {
    worker =
        machine.startWorker(
            small,
            Map.of(
                "disk.driver", driver, "disk.step", step, "disk.reserve", RESERVE / MIB + " MiB"));
  }

  private static void host(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }
}
