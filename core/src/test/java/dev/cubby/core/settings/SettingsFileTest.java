package dev.cubby.core.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  @TempDir Path folder;

  @Test
  void theFirstFileSetsNothingAndShowsEveryDefault() throws IOException {
    new SettingsFile(file()).createIfMissing();
    String written = Files.readString(file());

    assertThat(load(written).texts()).isEmpty();
    assertThat(load(written.replaceAll("(?m)^#(?=[a-z])", "")).texts())
        .isEqualTo(
            Settings.all().stream().collect(Collectors.toMap(Setting::key, Setting::standard)));
  }

  @Test
  void anExistingFileIsKept() throws IOException {
    Files.writeString(file(), "port = 8000\n");

    new SettingsFile(file()).createIfMissing();

    assertThat(file()).hasContent("port = 8000\n");
  }

  @Test
  void flagsBeatVariablesWhichBeatTheFile() throws IOException {
    Files.writeString(file(), "port = 8001\npool.size = 1\ncapacity.queue = 1\n");
    Map<String, String> environment =
        Map.of("CUBBY_PORT", "8002", "CUBBY_POOL_SIZE", "2", "CUBBY_CAPACITY_QUEUE", " ");

    Settings settings = new SettingsFile(file()).load(environment, Map.of("port", "8003"));

    assertThat(settings.texts())
        .isEqualTo(Map.of("port", "8003", "pool.size", "2", "capacity.queue", "1"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "port=8000",
        "\uFEFFport = 8000\r\n",
        "# note\r\r  PORT\t=\t8000  \r",
        "port\u00A0=\u00A08000",
        "port = \"8000\" # as in the proxy",
        "port = 8000\nport = 8000"
      })
  void untidyLinesReadLikeCleanOnes(String text) throws IOException {
    assertThat(load(text).texts()).isEqualTo(Map.of("port", "8000"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "pool.sise = 2 | There is no setting | Did you mean pool.size?",
        "pool.size: 2  | has no \"=\"        | key = value",
        "pool.size = x | cannot be \"x\"     | a whole number",
        "port = 8001   | already set         | Keep one"
      })
  void aBadLineIsNamed(String line, String message, String next) {
    assertThatThrownBy(() -> load("port = 8000\n" + line))
        .hasMessageContainingAll("cubby.conf, line 2", message)
        .isInstanceOfSatisfying(CubbyException.class, e -> assertThat(e.next()).contains(next));
  }

  @ParameterizedTest
  @CsvSource({"2w, P14D", "5 minutes, PT5M", "1m, PT1M", "1.5 Hours, PT90M", "250MS, PT0.25S"})
  void aTimeIsReadAsPeopleWriteIt(String text, Duration time) throws IOException {
    assertThat(load("artifact.keep = " + text).get(Settings.ARTIFACT_KEEP)).isEqualTo(time);
  }

  @ParameterizedTest
  @CsvSource({"1M, months", "1 month, its unit", "30, its unit", "0s, above 0", "never, its unit"})
  void aDoubtfulTimeIsRefused(String text, String next) {
    assertThatThrownBy(() -> load("artifact.keep = " + text))
        .isInstanceOfSatisfying(CubbyException.class, e -> assertThat(e.next()).contains(next));
  }

  @Test
  void theIdleTimersCanBeTurnedOff() throws IOException {
    Settings settings = load("idle.freeze = never\nidle.park = Never");

    assertThat(settings.get(Settings.FREEZE_AFTER))
        .isEqualTo(settings.get(Settings.PARK_AFTER))
        .isGreaterThan(Duration.ofDays(10_000));
  }

  @Test
  void utf16IsRefusedByName() throws IOException {
    Files.writeString(file(), "port = 8000", UTF_16);

    assertThatThrownBy(() -> new SettingsFile(file()).load(Map.of(), Map.of()))
        .hasMessageContaining("not UTF-8");
  }

  @Test
  void onlyTheCommandsOwnVariablesMayBeUnknownToSettings() throws IOException {
    SettingsFile file = new SettingsFile(file());

    assertThat(file.load(Map.of("CUBBY_API_KEY", "k", "PORT", "1"), Map.of()).texts()).isEmpty();
    assertThatThrownBy(() -> file.load(Map.of("CUBBY_POOLSIZE", "1"), Map.of()))
        .isInstanceOfSatisfying(
            CubbyException.class, e -> assertThat(e.next()).contains("CUBBY_POOL_SIZE"));
  }

  private Settings load(String text) throws IOException {
    return new SettingsFile(Files.writeString(file(), text)).load(Map.of(), Map.of());
  }

  private Path file() {
    return folder.resolve("cubby.conf");
  }
}
