package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shell scripts stand in for the two JVMs. */
class SupervisorTest {
  private static final String SERVES = "read -r launch; echo \"$launch\"; read -r nothing";

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private Installation installation;
  private Supervisor supervisor;

  @BeforeEach
  void install(@TempDir Path folder) {
    installation = new Installation(folder, folder, "supervised", 1 << 30);
    supervisor = new Supervisor(child(Role.WORKER, SERVES), child(Role.SERVER, SERVES));
  }

  @AfterEach
  void stop() throws Exception {
    supervisor.stop();
  }

  @Test
  void aChildThatCanNeverStartEndsTheWaitWithItsLastWords() {
    supervisor =
        new Supervisor(
            child(Role.WORKER, "read -r _; echo no runc; exit 3"), child(Role.SERVER, SERVES));
    supervisor.start();

    assertThatThrownBy(() -> supervisor.awaitReady(() -> false))
        .hasMessageContainingAll("The worker cannot start", "exited with code 3");
    assertThat(log.toString(UTF_8).lines().filter("no runc"::equals))
        .hasSize(Child.FIRST_START_TRIES);
  }

  @Test
  void onceReadyAChildIsRestartedHoweverOftenItDies() throws Exception {
    supervisor.start();
    supervisor.awaitReady(() -> true);

    for (int kills = 0; kills <= Child.FIRST_START_TRIES; kills++) {
      ProcessHandle worker = running(Role.WORKER);
      worker.destroyForcibly();
      await().until(() -> !worker.isAlive());
    }

    assertThat(running(Role.WORKER).isAlive()).isTrue();
    assertThat(log.toString(UTF_8)).contains("again in 100 ms", "again in 800 ms");
  }

  @Test
  void stoppingEndsBothAndRemovesTheirPidFiles() throws Exception {
    supervisor.start();
    List<ProcessHandle> children = List.of(running(Role.WORKER), running(Role.SERVER));

    supervisor.stop();

    await().until(() -> children.stream().noneMatch(ProcessHandle::isAlive));
    assertThat(installation.run()).isEmptyDirectory();
  }

  @Test
  void aPidThatAnotherProgramNowHasIsNotOurs() throws IOException {
    for (Role role : Role.values()) {
      role.record(installation, ProcessHandle.current().pid());

      assertThat(role.find(installation)).isEmpty();
    }
  }

  private ProcessHandle running(Role role) {
    return await().until(() -> role.find(installation), Optional::isPresent).orElseThrow();
  }

  private Child child(Role role, String script) {
    return new Child(
        role,
        installation,
        new ProcessBuilder("sh", "-c", script, role.marker(installation)),
        new Launch(installation, Map.of()),
        new PrintStream(log, true, UTF_8));
  }
}
