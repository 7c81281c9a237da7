package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.OutputEvent;
import dev.cubby.sdk.Problem;
import dev.cubby.sdk.ProcessInputRequest;
import dev.cubby.sdk.ProcessStatus;
import dev.cubby.sdk.Sandbox;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedInstallation.class)
@Tag("slow")
class CliSandboxTest {
  private final TestInstallation cubby;
  private final String name = "cli 日 " + UUID.randomUUID();

  CliSandboxTest(TestInstallation cubby) {
    this.cubby = cubby;
  }

  @AfterEach
  void stopSandbox() {
    cubby.client().list(false, null).sandboxes().stream()
        .filter(sandbox -> name.equals(sandbox.name()))
        .forEach(sandbox -> cubby.client().sandbox(sandbox.id()).stop());
  }

  @Test
  void sandboxIsStartedUsedAndStoppedByName() {
    String id = out("start", "--name", name, "-e", "A=1", "--ttl", "1h").strip();
    Sandbox again = Json.MAPPER.readValue(out("start", "--name", name, "--json"), Sandbox.class);
    assertThat(again.id()).isEqualTo(id);
    assertThat(again.created()).isFalse();
    assertThat(again.expiresAt()).isNotNull();

    assertThat(out("exec", name, "-C", "/tmp", "-u", "user", "--", "echo $A $PWD $(id -un)"))
        .isEqualTo("1 /tmp user\n");
    assertThat(out("ls", "-q").lines()).contains(id);

    Sandbox renewed =
        Json.MAPPER.readValue(
            out("renew", name, "--ttl", "0", "--idle-timeout", "5m", "--json"), Sandbox.class);
    assertThat(renewed.expiresAt()).isNull();
    assertThat(renewed.idleExpiresAt()).isNotNull();

    assertThat(out("stop", "--dry-run", name)).startsWith(id + " ready");
    Outcome stop = cubby.run("stop", "no-such-sandbox", name);
    assertThat(stop.exitCode()).isEqualTo(ErrorCode.NOT_FOUND.exitCode());
    assertThat(stop.stdout()).isEqualTo(id + " terminated\n");
    assertThat(cubby.run("exec", id, "--", "true").exitCode()).isEqualTo(125);
  }

  @Test
  void backgroundCommandIsListedFollowedAndKilled() throws IOException {
    SandboxClient sandbox = start("");
    sandbox.exec("echo earlier; echo why >&2");
    assertThat(cubby.run("logs", name)).isEqualTo(new Outcome(0, "earlier\n", "why\n"));

    String id =
        out("exec", name, "--ready-log", "one", "--", "echo one; read line; echo $line; sleep 600")
            .strip();
    assertThat(out("ps", name)).containsPattern(id + " +running");

    try (var logs = new Conversation(cubby.command("logs", "-f", name))) {
      logs.expect("one\n");
      sandbox.process(id).input(new ProcessInputRequest("two\n", null));
      logs.expect("two\n");
      assertThat(out("kill", name, id)).isEqualTo(id + " stopped\n");
      assertThat(logs.exitCode()).isZero();
    }
    OutputEvent last =
        Json.MAPPER.readValue(
            out("logs", name, id, "--json").lines().toList().getLast(), OutputEvent.class);
    assertThat(last.result().status()).isEqualTo(ProcessStatus.STOPPED);
  }

  @Test
  void detachIsAnotherWordForBackground() {
    var _ = start("");

    String id = out("exec", name, "--detach", "--", "sleep", "600").strip();

    assertThat(out("ps", name)).containsPattern(id + " +running");
  }

  @Test
  void signalStopsTheCommandEvenBehindUnreadInput() throws IOException {
    SandboxClient sandbox = start("");
    ProcessBuilder command =
        cubby.command("exec", name, "--", "head -c 5M >/dev/null; echo go; sleep 600");
    try (var exec = new Conversation(command.redirectInput(Path.of("/dev/zero").toFile()))) {
      exec.expect("go");

      exec.signal("TERM");

      assertThat(exec.exitCode()).isEqualTo(143);
      assertThat(sandbox.processes().processes().getFirst().status())
          .isEqualTo(ProcessStatus.STOPPED);
    }
  }

  @Test
  void othersTextCannotSteerTheTerminal() {
    start("goal\033]0;title\007\u009b2J").exec("true # \033[2J");

    for (String table :
        List.of(out("ls"), out("status", name), out("ps", name), out("ls", "--json"))) {
      assertThat(table).doesNotContain("\033", "\007", "\u009b");
    }
  }

  @Test
  void failureIsAProblemWithJsonAndSetsTheExitCode() {
    Outcome outcome = cubby.run("status", "no-such-sandbox", "--json");

    assertThat(outcome.exitCode()).isEqualTo(ErrorCode.NOT_FOUND.exitCode());
    assertThat(outcome.stdout()).isEmpty();
    assertThat(Json.MAPPER.readValue(outcome.stderr(), Problem.class).message())
        .contains("no-such-sandbox");
  }

  private SandboxClient start(String goal) {
    return cubby
        .client()
        .sandbox(cubby.client().start(StartRequest.builder().name(name).goal(goal).build()).id());
  }

  private String out(String... args) {
    return cubby.run(args).succeeded().stdout();
  }
}
