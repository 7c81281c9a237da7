package dev.cubby.cli.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.core.settings.Settings;
import dev.cubby.worker.Finding.Level;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksTest {
  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, '', http://127.0.0.1:7700, OK",
    "::1, https://cubby.example.test, http://[::1]:7700, OK",
    "127.0.0.1, http://cubby.example.test, http://127.0.0.1:7700, WARNING",
    "0.0.0.0, https://cubby.example.test, http://127.0.0.1:7700, WARNING",
    "192.0.2.7, '', http://192.0.2.7:7700, WARNING"
  })
  void plainHttpBeyondThisMachineIsAWarning(String listen, String url, URI local, Level level) {
    Addresses addresses = Addresses.of(new Settings(Map.of("listen", listen, "public-url", url)));

    assertThat(addresses.local()).isEqualTo(local);
    assertThat(Checks.exposure(addresses).level()).isEqualTo(level);
  }

  @Test
  void thePortIsThatOfTheRunningServer(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve(DataDirectory.SERVER_URL), "http://127.0.0.1:7811\n");

    assertThat(Checks.settings(new DataDirectory(folder), Map.of()))
        .anyMatch(finding -> finding.detail().endsWith("http://127.0.0.1:7811"));
  }

  @Test
  void aResolverFileWithNoServerIsAWarning(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("resolv.conf");

    assertThat(Checks.resolver(file).level()).isEqualTo(Level.WARNING);
    assertThat(Checks.resolver(Files.writeString(file, "# nameserver 192.0.2.1\n")).level())
        .isEqualTo(Level.WARNING);
    assertThat(Checks.resolver(Files.writeString(file, "nameserver 127.0.0.53\n")).level())
        .isEqualTo(Level.OK);
  }
}
