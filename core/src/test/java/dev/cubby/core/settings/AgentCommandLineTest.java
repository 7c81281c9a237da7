package dev.cubby.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentCommandLineTest {
  @TempDir Path folder;

  @Test
  void quotesGroupWordsAndThePromptIsOneOfThem() throws IOException {
    AgentCommandLine line =
        load("prompt.command = \"my agent\"\t-x '' it\"'\"s \"--say={prompt}\"")
            .get(Settings.PROMPT_COMMAND)
            .orElseThrow();
    assertThat(line.argv("a $1 {prompt}"))
        .containsExactly("my agent", "-x", "", "it's", "--say=a $1 {prompt}");
    assertThat(line.readsStdin()).isFalse();
    assertThat(
            load("prompt.command = \"agent --quiet\"").get(Settings.PROMPT_COMMAND).orElseThrow())
        .extracting(AgentCommandLine::words, AgentCommandLine::readsStdin)
        .containsExactly(List.of("agent", "--quiet"), true);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "command = sh -c 'agent {prompt}'",
        "command = sh -c {prompt}",
        "command = /bin/bash -lc {prompt}",
        "command = {prompt}",
        "command = agent {prompt} {prompt}",
        "command = agent {{prompt}}",
        "command = agent {PROMPT}",
        "command = agent 'open",
        "command = agent “a b”",
        "command = A=1 agent",
        "command = agent | tee log",
        "env = A",
        "env = A=1, B=2",
        "model-url = models.example.com",
        "model-url = https://me:secret@example.com"
      })
  void whatWouldBeMisreadIsRefusedWithItsLine(String line) {
    assertThatThrownBy(() -> load("prompt." + line))
        .isInstanceOf(CubbyException.class)
        .hasMessageContaining("line 1");
  }

  private Settings load(String text) throws IOException {
    return new SettingsFile(Files.writeString(folder.resolve("cubby.conf"), text))
        .load(Map.of(), Map.of());
  }
}
