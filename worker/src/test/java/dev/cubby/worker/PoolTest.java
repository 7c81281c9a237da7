package dev.cubby.worker;

import static dev.cubby.worker.TestMachine.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.guest.GuestAddress;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.SandboxSpec;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

final class PoolTest {
  @RegisterExtension final TestMachine machine = new TestMachine();
  private Worker worker;

  @BeforeEach
  void startWorkerWithAFullPool() throws IOException {
    worker = machine.startWorker(Map.of("pool.size", "2"));
    awaitGuests(2);
  }

  @Test
  void membersAreNeitherSandboxesNorDisks() {
    assertThat(worker.runtime().running()).isEmpty();
    assertThat(worker.disks().list()).isEmpty();
  }

  @Test
  void aNewDiskGetsAWaitingGuestUnderItsOwnLimits() throws IOException {
    List<String> waiting = sockets();

    GuestAddress guest =
        worker.runtime().start(machine.spec(new Limits(1, 1L << 30, 100, 1L << 30)));

    assertThat(waiting).contains(socketName(guest));
    assertThat(
            new Shell(guest)
                .run(
                    "cd /sys/fs/cgroup; cat pids.max memory.max 2>&- || cat pids/pids.max"
                        + " memory/memory.limit_in_bytes"))
        .isEqualTo("132\n" + (1L << 30));
    awaitGuests(3);
  }

  @Test
  void aMemberIsNeverReusedAndNeverServesAnOldDisk() throws IOException {
    SandboxSpec spec = machine.spec();
    new Shell(worker.runtime().start(spec)).run("echo mine > /workspace/note");
    worker.runtime().stop(spec.id());
    List<String> waiting = sockets();

    GuestAddress again = worker.runtime().start(spec);

    assertThat(waiting).doesNotContain(socketName(again));
    assertThat(new Shell(again).run("cat /workspace/note")).isEqualTo("mine");
    for (int more = 0; more < 3; more++) {
      assertThat(new Shell(worker.runtime().start(machine.spec())).run("ls /workspace")).isEmpty();
    }
  }

  @Test
  void deadMembersAreReplaced() {
    machine.guests().forEach(ProcessHandle::destroyForcibly);
    eventually().until(() -> machine.processes().isEmpty());

    assertThat(new Shell(worker.runtime().start(machine.spec())).run("echo hi")).isEqualTo("hi");

    awaitGuests(3);
  }

  @Test
  void closingTheWorkerEndsItsMembers() throws IOException {
    worker.close();
    machine.assertNoContainers();
  }

  private void awaitGuests(int count) {
    eventually().untilAsserted(() -> assertThat(machine.guests()).hasSize(count));
  }

  private List<String> sockets() throws IOException {
    return Folders.names(machine.installation().run().resolve("containers"));
  }

  private static String socketName(GuestAddress guest) {
    return Path.of(guest.socket()).getFileName().toString();
  }
}
