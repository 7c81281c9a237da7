package dev.cubby.core.guest;

import static dev.cubby.sdk.ErrorCode.INVALID;
import static dev.cubby.sdk.ErrorCode.NOT_FOUND;
import static dev.cubby.sdk.ErrorCode.NO_CAPACITY;
import static dev.cubby.sdk.ErrorCode.TOO_LARGE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.id.ProcessId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpawnTest extends SandboxTestBase {
  @Test
  void quickFailuresKeepTheirStderrAndCode() {
    for (int i = 0; i < 200; i++) {
      Run run = sandbox.spawn(Script.of("echo why >&2; exit 3"));
      assertThat(run.exit().code()).isEqualTo(3);
      assertThat(run.stderr()).isEqualTo("why\n");
      run.finish();
    }
  }

  @Test
  void everyWayToEndAShellGivesItsCode() {
    assertThat(List.of("exit 7", "set -e; false; true", "exec true", "kill -SEGV $$"))
        .map(text -> sandbox.run(Script.of(text)).exit().code())
        .containsExactly(7, 1, 0, 139);
  }

  @Test
  void theEnvironmentIsExactlyTheGivenOneAndTheAccounts() {
    Script env = new Script(List.of("env"), "-0").with("V", "a \"b\"\n'c' 日").with("USER", "mine");
    assertThat(sandbox.output(env).split("\0"))
        .containsExactlyInAnyOrder(
            "PATH=/usr/bin:/bin",
            "V=a \"b\"\n'c' 日",
            "USER=mine",
            "HOME=/home/user",
            "LOGNAME=user");
  }

  @Test
  void theFirstProgramOnTheCommandsOwnPathRuns() {
    sandbox.output("mkdir bin; printf '#!/bin/sh\\necho $1 in $PWD' > bin/tool; chmod +x bin/tool");
    Script tool = new Script(List.of("absent", "tool", "false"), "hi").in("/tmp");
    assertThat(sandbox.output(tool.with("PATH", "/root:/workspace/bin:/bin")))
        .isEqualTo("hi in /tmp\n");
  }

  @Test
  void aProgramThatCannotRunSaysWhy() {
    Run missing = sandbox.run(new Script(List.of("absent", "/no/such")));
    assertThat(missing.exit().code()).isEqualTo(127);
    assertThat(missing.stderr()).isEqualTo("absent or /no/such: command not found\n");

    Run denied = sandbox.run(new Script(List.of("/etc/passwd")));
    assertThat(denied.exit().code()).isEqualTo(126);
    assertThat(denied.stderr()).contains("/etc/passwd: Permission denied");
  }

  @Test
  void aMissingDirectoryOrUserIsNamedAndNothingRuns() {
    Script touch = Script.of("touch /tmp/ran");
    assertRefused(INVALID, "/no/where", () -> sandbox.spawn(touch.in("/no/where")));
    assertRefused(INVALID, "nobody9", () -> sandbox.spawn(touch.in("/").as("nobody9")));
    assertRefused(INVALID, "user:nogroup", () -> sandbox.spawn(touch.as("user:nogroup")));
    assertRefused(INVALID, "70000", () -> sandbox.spawn(touch.as("70000")));
    assertThat(sandbox.output("ls /tmp")).isEmpty();
  }

  @Test
  void whatLinuxCannotCarryIsRefused() {
    assertRefused(INVALID, "NUL", () -> sandbox.spawn(Script.of("echo \0")));
    assertRefused(INVALID, "A=B", () -> sandbox.spawn(Script.of("true").with("A=B", "c")));
    assertRefused(TOO_LARGE, "4 MiB", () -> sandbox.spawn(Script.of("#".repeat(5 << 20))));
  }

  @Test
  void usersAndGroupsComeFromTheSandboxsOwnFiles() {
    Script ids = Script.of("echo $(id -u) $(id -G) $HOME");
    assertThat(List.of("user", "1000", "user:audio", "1234", "1234:77", "root"))
        .map(user -> sandbox.output(ids.as(user)).strip())
        .containsExactly(
            "1000 1000 50 /home/user",
            "1000 1000 50 /home/user",
            "1000 29 50 /home/user",
            "1234 0 /",
            "1234 77 /",
            "0 0 /root");
  }

  @Test
  void rootStillWorksWithHostileAccountFiles() {
    sandbox.output(
        Script.of("rm /etc/passwd; mkfifo /etc/passwd; truncate -s 1T /etc/group")
            .with("SHELL", "/bin/bash")
            .as("root"));
    assertThat(sandbox.output(new Script(List.of("echo"), "alive").as("root")))
        .isEqualTo("alive\n");
    assertThat(guest.files("root").stat("/etc/group").size()).isEqualTo(1L << 40);
    assertRefused(INVALID, "user", () -> sandbox.spawn(Script.of("true")));
  }

  @Test
  void commandsStartWithCleanSignalsAndDescriptors() {
    assertThat(sandbox.output(new Script(List.of("cat"), "/proc/self/status")))
        .contains("SigBlk:\t0000000000000000", "SigIgn:\t0000000000000000", "Umask:\t0022")
        .contains("CapEff:\t0000000000000000");
    assertThat(sandbox.output("ls /proc/$$/fd; true")).isEqualTo("0\n1\n2\n");
    assertThat(sandbox.output("cat /proc/self/oom_score_adj")).isEqualTo("1000\n");
  }

  @Test
  void commandsYieldTheCpuToTheGuest() {
    assertThat(sandbox.output("echo $(( $(nice) > $(cut -d ' ' -f 19 /proc/1/stat) ))"))
        .isEqualTo("1\n");
  }

  @Test
  void rootCannotReachTheTokenOrTheGuestsDescriptors() {
    String look = "cat /proc/[0-9]*/environ; readlink /proc/1/fd/* /proc/$PPID/fd/*; true";
    assertThat(sandbox.output(Script.of(look).as("root")))
        .contains("PATH=")
        .doesNotContain(TestSandbox.TOKEN, "socket:", "pipe:");
  }

  @Test
  void anOrdinaryUserCanReopenItsPipes() {
    Run run =
        sandbox.run(Script.of("echo out > /dev/stdout; echo err > /dev/stderr; cat /dev/stdin"));
    assertThat(List.of(run.stdout(), run.stderr())).containsExactly("out\n", "err\n");
  }

  @Test
  void aRepeatedIdOnlyAttaches() {
    Script count = Script.of("echo ran >> count");
    Run first = sandbox.spawn(count);
    first.exit();
    new Run(first.id(), guest.spawn(first.id(), count.command())).finish();
    first.detach();
    assertThat(sandbox.output("cat count")).isEqualTo("ran\n");
  }

  @Test
  void aReleasedCommandIsForgotten() {
    ProcessId id = sandbox.run(Script.of("true")).id();
    assertRefused(NOT_FOUND, "does not know", () -> guest.attach(id, OutputCursor.START));
  }

  @Test
  void unreleasedCommandsAreBounded() {
    Script quick = new Script(List.of("true"));
    List<ProcessId> ids = new ArrayList<>();
    for (int i = 0; i < 1024; i++) {
      Run run = sandbox.spawn(quick);
      run.exit();
      ids.add(run.detach().id());
    }
    assertRefused(NO_CAPACITY, "too many commands", () -> sandbox.spawn(quick));
    new Run(ids.getFirst(), guest.attach(ids.getFirst(), OutputCursor.START)).finish();
    assertThat(sandbox.output("echo room")).isEqualTo("room\n");
  }
}
