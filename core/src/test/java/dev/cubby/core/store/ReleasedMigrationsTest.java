package dev.cubby.core.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class ReleasedMigrationsTest {
  private static final int LAST_RELEASED = 21;
  private static final Path FOLDER = Path.of("src/main/resources/dev/cubby/core/store");

  /** Flyway refuses a database whose migrations have been edited since they ran. */
  @Test
  void areAsTheyWereReleased() throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    for (int version = 1; version <= LAST_RELEASED; version++) {
      try (DirectoryStream<Path> files =
          Files.newDirectoryStream(FOLDER, "V%d__*.sql".formatted(version))) {
        for (Path file : files) {
          digest.update(Files.readAllBytes(file));
        }
      }
    }

    assertThat(HexFormat.of().formatHex(digest.digest()))
        .as("the released migrations; add a new one instead of changing them")
        .isEqualTo("456b85f8b931f439081647dfdb4e9d65a9017b37aa5be289df159bbd8d9115dc");
  }
}
