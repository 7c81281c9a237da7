package dev.cubby.cli.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.settings.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataDirectoryTest {
  @TempDir Path folder;

  @Test
  @Tag("root")
  void anInstallationKeepsItsIdentityByAnyPath() throws IOException {
    DataDirectory directory = new DataDirectory(folder.resolve("new/data"));
    directory.adopt();
    Installation first = directory.install();
    Path link = Files.createSymbolicLink(folder.resolve("link"), directory.path());

    assertThat(new DataDirectory(link).install()).isEqualTo(first);
  }

  @Test
  void aNewerFormatIsRefused() throws IOException {
    Files.writeString(folder.resolve("installation.json"), "{\"format\":2}");

    assertThatThrownBy(new DataDirectory(folder)::adopt).hasMessageContaining("newer Cubby");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{\"format\":1,\"id\":\"../../etc\",\"firstHostId\":1073741824}",
        "{\"format\":1,\"id\":\"abcdefghjk\"}"
      })
  void aDamagedRecordIsRefused(String text) throws IOException {
    Files.writeString(folder.resolve("installation.json"), text);

    assertThatThrownBy(new DataDirectory(folder)::installation).hasMessageContaining("damaged");
  }
}
