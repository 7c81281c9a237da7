package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The shell under a real terminal, which util-linux's script provides. */
@ExtendWith(SharedInstallation.class)
class CliShellTest {
  private static final String PROMPT = "/workspace# ";

  private final TestInstallation cubby;
  private final String id;

  CliShellTest(TestInstallation cubby) {
    this.cubby = cubby;
    id = cubby.client().start(StartRequest.builder().build()).id();
  }

  @AfterEach
  void stopSandbox() {
    cubby.client().sandbox(id).stop();
  }

  @Test
  void keysAndSizesReachTheSandboxAndTheTerminalIsRestored() throws IOException {
    try (Conversation terminal = openShell()) {
      String device = terminal.expect("device=(\\S+)\r");
      String settings = terminal.expect("settings=(\\S+)\r");
      terminal.expect(PROMPT);

      terminal.type("stty size\r");
      terminal.expect("30 100");
      Outcome.of("stty", "-F", device, "rows", "40", "cols", "120").succeeded();
      terminal.type("until [ \"$(stty size)\" = '40 120' ]; do sleep 0.05; done; echo re''sized\r");
      terminal.expect("resized");

      terminal.type("sh -c 'echo sle\"\"eping; exec sleep 600'\r");
      terminal.expect("sleeping");
      terminal.type("\003");
      terminal.expect(PROMPT);

      terminal.type("exit 7\r");
      assertThat(terminal.expect("exit=(\\d+)\r")).isEqualTo("7");
      assertThat(terminal.expect("settings=(\\S+)\r")).isEqualTo(settings);
    }
  }

  @Test
  void terminalIsRestoredAfterASignal() throws IOException {
    try (Conversation terminal = openShell()) {
      String settings = terminal.expect("settings=(\\S+)\r");
      String pid = terminal.expect("pid=(\\d+)\r");
      terminal.expect(PROMPT);

      Outcome.of("kill", "-TERM", pid).succeeded();

      assertThat(terminal.expect("exit=(\\d+)\r")).isEqualTo("143");
      assertThat(terminal.expect("settings=(\\S+)\r")).isEqualTo(settings);
    }
  }

  @Test
  void terminalIsRestoredWhenTheSandboxEnds() throws IOException {
    try (Conversation terminal = openShell()) {
      String settings = terminal.expect("settings=(\\S+)\r");
      terminal.expect(PROMPT);

      cubby.client().sandbox(id).stop();

      terminal.expect("cubby: ");
      assertThat(terminal.expect("exit=(\\d+)\r")).isNotEqualTo("0");
      assertThat(terminal.expect("settings=(\\S+)\r")).isEqualTo(settings);
    }
  }

  @Test
  void withoutATerminalItRunsAScript() {
    assertThat(Outcome.of(cubby.command("shell", id), "cd /tmp\npwd\nexit 3\n"))
        .isEqualTo(new Outcome(3, "/tmp\n", ""));
  }

  private Conversation openShell() throws IOException {
    String session =
        """
        stty rows 30 cols 100 erase ^H
        echo device=$(tty) settings=$(stty -g) | tr ' ' '\\n'
        sh -c 'echo pid=$$; exec "$LAUNCHER" shell "$SANDBOX"'
        echo exit=$?
        echo settings=$(stty -g)
        """;
    ProcessBuilder command = cubby.command().command("script", "-qefc", session, "/dev/null");
    command
        .environment()
        .putAll(Map.of("SHELL", "/bin/sh", "LAUNCHER", Launcher.SCRIPT.toString(), "SANDBOX", id));
    return new Conversation(command);
  }
}
