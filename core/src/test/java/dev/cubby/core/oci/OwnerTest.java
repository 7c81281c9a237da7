package dev.cubby.core.oci;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class OwnerTest {
  @TempDir Path image;

  @BeforeEach
  void writeTables() throws IOException {
    Path etc = Files.createDirectory(image.resolve("etc"));
    Files.writeString(etc.resolve("passwd"), "junk\napp:x:10:20::/:\r\nvast:x:70000:-1::/:\n");
    Files.writeString(etc.resolve("group"), "staff:x:50:\n");
  }

  @ParameterizedTest
  @CsvSource({
    "'', 0, 0",
    "app, 10, 20",
    "10, 10, 20",
    "app:staff, 10, 50",
    "7:8, 7, 8",
    "7, 7, 0",
    "unknown, 0, 0",
    "vast, 0, 0"
  })
  void resolvesEveryFormOfUser(String user, int uid, int gid) throws IOException {
    assertThat(Owner.of(user, image)).isEqualTo(new Owner(uid, gid));
  }

  @Test
  void followsNoLinkOutOfTheImage(@TempDir Path other) throws IOException {
    Files.createSymbolicLink(other.resolve("etc"), image.resolve("etc"));
    assertThat(Owner.of("app", other)).isEqualTo(Owner.ROOT);
  }
}
