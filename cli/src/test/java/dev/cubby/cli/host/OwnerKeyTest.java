package dev.cubby.cli.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.cli.host.HostFiles.Owner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnerKeyTest {
  private static final String KEY = "cubby_" + "a1".repeat(20);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"%s", "\uFEFF%s\r\n", "\n  %s \n\n", "%S"})
  void anEditedFileGivesTheSameKeyAndIsMadePrivateAgain(String form) throws IOException {
    Path file = Files.writeString(folder.resolve("owner.key"), form.formatted(KEY));

    assertThat(OwnerKey.readOrCreate(file, Owner.ROOT)).isEqualTo(KEY);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
  }

  @Test
  void aDamagedKeyIsRefusedWithoutBeingShown() throws IOException {
    Path file = Files.writeString(folder.resolve("owner.key"), KEY.substring(0, 30));

    assertThatThrownBy(() -> OwnerKey.readOrCreate(file, Owner.ROOT))
        .hasMessageContaining("does not hold a key")
        .hasMessageNotContaining("a1a1");
  }

  @Test
  void aStartByRootLeavesTheFileWithItsOwner() throws IOException {
    Path file = folder.resolve("owner.key");
    String key = OwnerKey.readOrCreate(file, new Owner(54_321, 54_321));

    assertThat(OwnerKey.readOrCreate(file, Owner.ROOT)).isEqualTo(key);
    assertThat(Files.getAttribute(file, "unix:uid")).isEqualTo(54_321);
  }
}
