package dev.cubby.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.Isolation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The promises of the isolation microvm. */
@Tag("vm")
final class MicrovmIsolationTest extends OwnKernelFixture {
  MicrovmIsolationTest() {
    super(Isolation.MICROVM);
  }

  @Test
  void hasDebiansKernelInAQemuThatIsConfinedOnTheHost() throws IOException {
    assertThat(shell.run("uname -r; cat /proc/1/comm")).contains("deb13-cloud").endsWith("guest");

    Path qemu = processes("qemu-system").getFirst();
    assertThat(Files.readString(qemu.resolve("status")))
        .contains(
            "Uid:\t" + (machine.installation().firstHostId() + 65_534),
            "CapEff:\t0000000000000000",
            "CapBnd:\t0000000000000000",
            "NoNewPrivs:\t1",
            "Seccomp_filters:\t2");
    assertThat(processes("virtiofsd")).hasSize(2);
    for (Path helper : Stream.concat(Stream.of(qemu), processes("virtiofsd").stream()).toList()) {
      assertThat(helper.resolve("cgroup")).content().contains(machine.installation().id());
      assertThat(helper.resolve("root" + machine.installation().run())).doesNotExist();
      for (String kind : List.of("user", "pid", "mnt", "net", "ipc", "uts")) {
        assertThat(Files.readSymbolicLink(helper.resolve("ns/" + kind)))
            .isNotEqualTo(Files.readSymbolicLink(Path.of("/proc/self/ns/" + kind)));
      }
    }
    assertThatThrownBy(() -> Files.createFile(qemu.resolve("root/vm/new")))
        .hasMessageContaining("Read-only");
  }

  @Test
  void seesNoFileOrProcessOfTheHostOrOfAnotherSandbox(@TempDir Path host) throws IOException {
    Path marker = Files.createFile(host.resolve("marker"));
    Shell.start(worker, machine.spec())
        .run("touch /tmp/theirs /dev/shm/theirs; sleep 600 >/dev/null 2>&1 &");

    assertThat(
            shell
                .attempt(
                    "ls %s %s {/tmp,/dev/shm}/theirs /../vm"
                        .formatted(marker, shell.address().socket()))
                .output()
                .lines())
        .hasSize(5)
        .allMatch(line -> line.contains("No such file"));
    assertThat(shell.run("ps -eo comm")).contains("guest").doesNotContain("java", "sleep", "qemu");
  }

  @Test
  void itsRootOwnsTheKernelButCannotWriteWhatTheHostShowsNorMakeADevice() {
    shell.run(
        "mount -t tmpfs none /mnt; unshare -U true; mount -t virtiofs shared /mnt; mount -o"
            + " remount,rw /mnt");

    assertThat(shell.attempt("touch /mnt/{guest,host/new,vm/new}").output().lines())
        .hasSize(3)
        .allMatch(line -> line.contains("Read-only"));
    assertThat(shell.attempt("mknod /tmp/null c 1 3").output()).contains("not permitted");
    assertThat(shell.run("cat /proc/cmdline /proc/1/environ"))
        .doesNotContain(shell.address().token());
  }

  @Test
  void anOrdinaryUserHasSudoButCannotCallTheGuest() {
    Shell user = shell.as("user");

    assertThat(user.run("id -u; sudo id -u")).isEqualTo("1000\n0");
    assertThat(user.attempt("touch /etc/new").output()).contains("Permission denied");
    assertThat(
            user.python(
                """
                import socket
                try:
                    guest = socket.create_connection(('192.0.0.2', 2))
                    guest.send(bytes([1, 10, 0, 0, 0, 0]))
                    print(guest.recv(1))
                except ConnectionError:
                    print(b'')
                """))
        .isEqualTo("b''");
  }

  @Test
  void linksOnItsDiskLeadNowhereOnTheHost(@TempDir Path host) {
    shell.run(
        "for name in etc workspace; do mv /$name /old-$name; ln -s %s /$name; done"
            .formatted(host));
    worker.runtime().stop(spec.id());

    assertThat(
            Shell.start(worker, spec)
                .run("mkdir -p %s; touch /etc/new; ls /workspace/".formatted(host)))
        .isEqualTo("new");
    assertThat(host).isEmptyDirectory();
  }

  @Test
  void outlivesItsWorkerAndLeavesNothingWhenTheNextStopsIt() throws IOException {
    shell.run("sleep 600 >/dev/null 2>&1 &");
    worker.close();

    Worker next = machine.startWorker();
    assertThat(next.runtime().start(spec)).isEqualTo(shell.address());
    assertThat(shell.run("pgrep -cx sleep; /run/cubby/vm/modprobe loop")).isEqualTo("1");
    next.runtime().stop(spec.id());
    machine.assertNoContainers();
  }

  private List<Path> processes(String program) {
    return machine.processes().stream()
        .filter(process -> process.info().command().orElse("").contains(program))
        .map(process -> Path.of("/proc/" + process.pid()))
        .toList();
  }
}
