package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static dev.cubby.worker.Shell.start;
import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.Rest;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.disk.Settler;
import dev.cubby.worker.linux.Kernel;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Limits, disks and ends of virtual machines. */
@Tag("vm")
final class MicrovmRuntimeTest {
  /** Changes a file through memory, and keeps that mapped so that nothing writes it out. */
  private static final String MAP_AND_WRITE =
      """
      import mmap, os, signal
      open('/workspace/mapped', 'w').write('.' * 6)
      held = mmap.mmap(os.open('/workspace/mapped', os.O_RDWR), 0)
      if os.fork() == 0:
          held[:6] = b'%s'
          open('/dev/shm/written', 'w').close()
          os.closerange(0, 3)
          signal.pause()
      while not os.path.exists('/dev/shm/written'): pass
      os.remove('/dev/shm/written')
      os._exit(0)
      """;

  @RegisterExtension final TestMachine machine = new TestMachine("auto", Isolation.MICROVM);

  @Test
  void evenRootIsHeldToTheLimitsOfTheSmallestSize() throws IOException {
    Worker worker = machine.startWorker();
    Shell shell = start(worker, machine.spec(new Limits(0.9, 16L << 20, 12, 1L << 30)));

    Shell.Result hog = shell.attempt("exec dd if=/dev/zero of=/dev/null bs=200M count=1");

    assertThat(hog.exit().outOfMemory()).isTrue();
    assertThat(
            shell.run(
                "nproc; perl -e '$n++ while $child = fork; defined $child ? sleep 1 : print $n'"))
        .isEqualTo("1\n11");
  }

  @ParameterizedTest
  @ValueSource(strings = {"btrfs", "directory"})
  void aSnapshotHasWhatOnlyItsMemoryHeldAndAContainerCanGoOnFromIt(String driver)
      throws IOException {
    Worker worker = machine.startWorker(Map.of("disk.driver", driver));
    SandboxSpec spec = machine.spec();
    Shell shell = start(worker, spec);
    shell.run("rm /etc/issue; install -o user -m 4750 /dev/null /owned");
    SnapshotId first = SnapshotId.random();
    worker.snapshots().take(first, spec.disk(), null);

    shell.run("cat /usr/include/*.h >/dev/null");
    assertThat(worker.snapshots().checkpoint(SnapshotId.random(), spec.disk(), first))
        .isEqualTo(Snapshots.Outcome.UNCHANGED);
    shell.python(MAP_AND_WRITE.formatted("mapped"));
    SnapshotId second = SnapshotId.random();
    worker.snapshots().take(second, spec.disk(), first);

    DiskId copy = DiskId.random();
    worker.snapshots().restore(second, copy);
    SandboxSpec fork =
        new SandboxSpec(
            SandboxId.random(), 1, copy, spec.image(), spec.limits(), Isolation.CONTAINER);
    assertThat(
            start(worker, fork).run("test ! -e /etc/issue; stat -c %U:%a /owned; cat /work/mapped"))
        .isEqualTo("user:4750\nmapped");
  }

  @Test
  void dockersDataStaysStillWhileItIsHeldAlsoIfTheMachineWasFrozen() throws Exception {
    Worker worker = machine.startWorker();
    Settler settler = (Settler) worker.runtime();
    SandboxSpec spec = machine.spec();
    Shell shell = start(worker, spec);
    shell.run(
        """
        truncate -s 16M /data; /run/cubby/vm/busybox mke2fs -F /data; mkdir /var/lib/docker
        /run/cubby/vm/modprobe loop; mount -o loop /data /var/lib/docker
        """);

    assertWaitsFor(settler.settle(spec.disk(), true), () -> shell.run("touch /var/lib/docker/a"));
    worker.runtime().rest(spec.id(), 2, Rest.FROZEN);
    assertWaitsFor(
        settler.settle(spec.disk(), true), () -> worker.runtime().rest(spec.id(), 3, Rest.AWAKE));

    assertThat(shell.run("ls /var/lib/docker/a")).endsWith("/a");
  }

  @Test
  void aStopAFreezeAndATeardownEachKeepWhatOnlyItsMemoryHeld() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec spec = machine.spec();

    start(worker, spec).python(MAP_AND_WRITE.formatted("ended."));
    worker.runtime().stop(spec.id());
    assertThat(start(worker, spec).run("cat /work/mapped")).isEqualTo("ended.");

    start(worker, spec).python(MAP_AND_WRITE.formatted("frozen"));
    worker.runtime().rest(spec.id(), 1, Rest.FROZEN);
    worker.runtime().stop(spec.id());
    assertThat(start(worker, spec).run("cat /work/mapped")).isEqualTo("frozen");

    start(worker, spec).python(MAP_AND_WRITE.formatted("downed"));
    worker.close();
    Teardown.run(machine.installation());
    assertThat(start(machine.startWorker(), spec).run("cat /work/mapped")).isEqualTo("downed");
  }

  @Test
  void itReadsMoreFilesThanTheHostMayKeepOpenAndTellsThemApart() throws IOException {
    Shell shell = start(machine.startWorker(), machine.spec());

    String counts =
        shell.run(
            """
            find /usr/{include,lib,share} -type f -links 1 -printf '%i\\n' >/dev/shm/inodes
            wc -l </dev/shm/inodes; sort /dev/shm/inodes | uniq -d | wc -l; cut -f1 /proc/sys/fs/inode-nr
            """);

    List<Long> numbers = counts.lines().map(Long::valueOf).toList();
    assertThat(numbers.get(0)).isGreaterThan(20_000);
    assertThat(numbers.get(1)).isZero();
    assertThat(numbers.get(2)).isLessThan(Math.min(Kernel.maxOpenFiles() / 2, 65_536));
  }

  @Test
  void aNewFileIsNotFromTheFuture() throws IOException {
    Shell shell = start(machine.startWorker(), machine.spec());

    assertThat(
            shell.python(
                "import os, time; open('/new', 'w'); print(os.stat('/new').st_mtime <="
                    + " time.time())"))
        .isEqualTo("True");
  }

  @Test
  void aMachineThatCrashesOrStallsEndsAloneAndKeepsItsFiles() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec spec = machine.spec();
    Shell shell = start(worker, spec);
    shell.run("echo kept > /work/note");

    assertRefused(ErrorCode.UNAVAILABLE, () -> shell.run("echo c > /proc/sysrq-trigger"));
    eventually().until(() -> worker.runtime().running().isEmpty());
    machine.assertNoContainers();

    Shell next = start(worker, spec);
    assertThat(next.run("cat /work/note; (sleep 1; ip link set eth0 down) >/dev/null 2>&1 &"))
        .isEqualTo("kept");
    // Once it is silent, the figures are the host's, which include QEMU.
    eventually()
        .until(
            () -> worker.runtime().consumption(spec.id()).orElseThrow().memoryBytes() > 64 << 20);
    worker.runtime().stop(spec.id());
    machine.assertNoContainers();
  }

  private static void assertWaitsFor(Closeable hold, Runnable work) throws Exception {
    CompletableFuture<Void> done = CompletableFuture.runAsync(work);
    try (hold) {
      assertThatThrownBy(() -> done.get(5, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
    }
    done.get();
  }
}
