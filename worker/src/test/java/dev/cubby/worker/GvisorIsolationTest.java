package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The promises of the isolation gvisor. Its addresses are reserved, and it has no link out. */
@Tag("root")
final class GvisorIsolationTest extends OwnKernelFixture {
  GvisorIsolationTest() {
    super(Isolation.GVISOR);
  }

  @Test
  void hasAKernelOfItsOwnWhichIsConfinedOnTheHost() throws IOException {
    assertThat(shell.run("dmesg; uname -r"))
        .contains("gVisor")
        .doesNotContain(System.getProperty("os.version"));

    Path kernel = Path.of("/proc/" + machine.guests().getFirst().pid());
    assertThat(Files.readString(kernel.resolve("status")))
        .contains("Uid:\t" + machine.installation().firstHostId(), "Seccomp:\t2");
    assertThat(kernel.resolve("cgroup")).content().contains(machine.installation().id());
    assertThat(Folders.names(kernel.resolve("root"))).isSubsetOf("etc", "proc");
    for (String kind : new String[] {"user", "mnt", "net", "ipc", "uts"}) {
      assertThat(Files.readSymbolicLink(kernel.resolve("ns/" + kind)))
          .isNotEqualTo(Files.readSymbolicLink(Path.of("/proc/self/ns/" + kind)));
    }
  }

  @Test
  void seesNoFileProcessOrPortOfTheHostOrOfAnotherSandbox(@TempDir Path host) throws IOException {
    Path marker = Files.createFile(host.resolve("marker"));
    Shell.start(worker, machine.spec())
        .run("touch /tmp/theirs /dev/shm/theirs; sleep 600 >/dev/null 2>&1 &");

    assertThat(
            shell
                .attempt("ls %s %s {/tmp,/dev/shm}/theirs".formatted(marker, shell.address()))
                .output()
                .lines())
        .hasSize(4)
        .allMatch(line -> line.contains("No such file"));
    assertThat(shell.run("ps -eo comm")).contains("guest").doesNotContain("java", "sleep");
    try (ServerSocket own = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(shell.attempt(": < /dev/tcp/127.0.0.1/" + own.getLocalPort()).output())
          .contains("Connection refused");
    }
  }

  @Test
  void keepsNoneOfTheRightsWithWhichItWasSetUp() {
    assertThat(shell.run("grep -h '^Cap[PEB]' /proc/{1,self}/status").lines())
        .as("the capabilities of a container")
        .hasSize(6)
        .allMatch(line -> line.endsWith("00000000a00405fb"));
    assertThat(shell.attempt("unshare -U true").output()).contains("not permitted");
    assertThat(shell.attempt("mount -t tmpfs none /mnt").output()).contains("permission denied");
    assertThat(shell.attempt("touch /run/cubby/{door,limits,host}/new").output().lines())
        .hasSize(3)
        .allMatch(line -> line.contains("Read-only") || line.contains("No such file"));
    assertThat(shell.attempt("cat /proc/1/environ /proc/1/mem").output())
        .contains("Permission denied")
        .doesNotContain(shell.address().token());
  }

  @Test
  void aSnapshotHasItsLatestWritesAndAContainerCanGoOnFromIt() {
    shell.run("echo one > /tmp/note; echo two > /work/note; chown user /work/note; rm /etc/issue");
    SnapshotId snapshot = SnapshotId.random();
    worker.snapshots().take(snapshot, spec.disk(), null);
    DiskId copy = DiskId.random();
    worker.snapshots().restore(snapshot, copy);

    SandboxSpec fork =
        new SandboxSpec(
            SandboxId.random(), 1, copy, spec.image(), spec.limits(), Isolation.CONTAINER);

    assertThat(
            Shell.start(worker, fork)
                .run("cat {/tmp,/work}/note; stat -c %U /work/note; test ! -e /etc/issue"))
        .isEqualTo("one\ntwo\nuser");
  }

  @Test
  void outlivesItsWorkerAndLeavesNothingWhenTheNextStopsIt() throws IOException {
    shell.run("sleep 600 >/dev/null 2>&1 &");
    worker.close();

    Worker next = machine.startWorker();

    assertThat(next.runtime().start(spec)).isEqualTo(shell.address());
    assertThat(shell.run("pgrep -cx sleep")).isEqualTo("1");
    next.runtime().stop(spec.id());
    machine.assertNoContainers();
  }
}
