package dev.cubby.worker;

import static dev.cubby.worker.Refusals.assertRefused;
import static dev.cubby.worker.Shell.start;
import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxRuntime;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Limits, disks and the pool on gVisor, and that what it declares to lack is so. */
@Tag("slow")
final class GvisorRuntimeTest {
  @RegisterExtension final TestMachine machine = new TestMachine("auto", Isolation.GVISOR);

  @Test
  void forkingStopsAtTheLimitAndTheSandboxLivesOn() throws IOException {
    Shell shell = start(machine.startWorker(), machine.spec(new Limits(1, 1L << 30, 40, 1L << 30)));
    assertThat(shell.forkToTheLimit()).isBetween(30, 40);
    assertThat(shell.run("echo alive")).isEqualTo("alive");
  }

  @Test
  void aMemoryHogEndsOnlyItsOwnSandboxWhichKeepsItsFiles() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec neighbour = machine.spec();
    Shell bystander = start(worker, neighbour);
    SandboxSpec spec = machine.spec(new Limits(1, 64L << 20, 64, 1L << 30));
    Shell shell = start(worker, spec);
    shell.run("echo kept > /workspace/note");

    assertRefused(ErrorCode.UNAVAILABLE, () -> shell.python("b'x' * (256 << 20)"));

    eventually()
        .untilAsserted(
            () -> assertThat(worker.runtime().running()).containsExactly(neighbour.id()));
    assertThat(bystander.run("echo unharmed")).isEqualTo("unharmed");
    assertThat(start(worker, spec).run("cat /workspace/note")).isEqualTo("kept");
  }

  @Test
  void aSizeTooSmallForGvisorItselfIsRaised() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec spec = machine.spec(new Limits(1, 16L << 20, 64, 1L << 30));
    assertThat(start(worker, spec).python("print(len(b'x' * (8 << 20)))")).isEqualTo("8388608");
  }

  @Test
  void readingChangesNoDiskAndWritingThroughMemoryDoes() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec spec = machine.spec();
    Shell shell = start(worker, spec);
    shell.run("echo before > /workspace/mapped");
    SnapshotId first = SnapshotId.random();
    worker.snapshots().take(first, spec.disk(), null);

    // More files than gVisor keeps open.
    shell.run("find /usr/include -type f -exec cat {} + >/dev/null");
    assertThat(worker.snapshots().checkpoint(SnapshotId.random(), spec.disk(), first))
        .isEqualTo(Snapshots.Outcome.UNCHANGED);

    shell.python(
        """
        import mmap, os, signal
        held = mmap.mmap(os.open('/workspace/mapped', os.O_RDWR), 0)
        held[:6] = b'after!'
        if os.fork() == 0:
            os.closerange(0, 3)
            signal.pause()
        """);
    SnapshotId second = SnapshotId.random();
    worker.snapshots().take(second, spec.disk(), first);
    SandboxSpec fork = machine.spec();
    worker.snapshots().restore(second, fork.disk());
    assertThat(start(worker, fork).run("cat /workspace/mapped")).isEqualTo("after!");
  }

  @Test
  void restartsWithoutFollowingLinksOutOfTheDisk(@TempDir Path host) throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec spec = machine.spec();
    start(worker, spec)
        .run(
            """
            for name in etc workspace; do mv /$name /old-$name; ln -s %s /$name; done
            rm -r /tmp; ln -s /elsewhere /tmp
            """
                .formatted(host));
    worker.runtime().stop(spec.id());

    assertThat(
            start(worker, spec)
                .run("mkdir -p /elsewhere %s; touch /etc/new; ls /workspace/".formatted(host)))
        .isEqualTo("new");
    assertThat(host).isEmptyDirectory();
  }

  @Test
  void aRunWithLessIsolationIsReplaced() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec spec = machine.spec();
    Shell weaker = start(worker, asContainer(spec));

    assertThat(start(worker, spec).run("dmesg")).contains("gVisor");
    assertRefused(ErrorCode.UNAVAILABLE, () -> weaker.run("true"));
  }

  @Test
  void thePoolKeepsEachLevelApartAndFillsGvisorsOnceThatIsUsed() throws IOException {
    SandboxRuntime runtime = machine.startWorker(Map.of("pool.size", "1")).runtime();
    eventually().until(() -> machine.guests().size() == 1);
    List<String> containers = sockets();

    GuestAddress cold = runtime.start(machine.spec());
    assertThat(containers).doesNotContain(name(cold));
    eventually().until(() -> sockets().size() == 3);

    assertThat(containers).contains(name(runtime.start(asContainer(machine.spec()))));
    // A member has its socket a moment before it can be taken.
    eventually()
        .until(() -> {
          List<String> waiting = sockets();
          SandboxSpec spec = machine.spec(new Limits(1, 1L << 30, 77, 1L << 30));
          GuestAddress guest = runtime.start(spec);
          assertThat(new Shell(guest).run("dmesg; ulimit -u")).contains("gVisor").endsWith("77");
          runtime.stop(spec.id());
          return waiting.contains(name(guest));
        });
  }

  @Test
  void lacksWhatItsLimitationsSay() throws IOException {
    Worker worker = machine.startWorker();
    SandboxSpec spec = machine.spec();
    Shell shell = start(worker, spec);

    assertThat(shell.as("user").attempt("sudo id -u").exit().code()).isEqualTo(1);
    assertThat(shell.run("ip -brief link")).startsWith("lo ").hasLineCount(1);
    assertThat(
            shell
                .attempt("python3 -c 'import os; os.setxattr(\"/etc/hosts\", \"user.a\", b\"\")'")
                .output())
        .contains("not supported");
    shell.run("mkfifo /workspace/fifo");
    assertRefused(ErrorCode.UNAVAILABLE, () -> shell.run("kill -9 1; sleep 600"));
    eventually().until(() -> worker.runtime().running().isEmpty());
    machine.assertNoContainers();
    assertThat(start(worker, spec).run("ls /workspace")).isEmpty();
  }

  private static SandboxSpec asContainer(SandboxSpec spec) {
    return new SandboxSpec(
        spec.id(), spec.epoch(), spec.disk(), spec.image(), spec.limits(), Isolation.CONTAINER);
  }

  private List<String> sockets() throws IOException {
    return Folders.names(machine.installation().run().resolve("containers")).stream()
        .filter(name -> name.endsWith(".sock"))
        .toList();
  }

  private static String name(GuestAddress guest) {
    return Path.of(guest.socket()).getFileName().toString();
  }
}
