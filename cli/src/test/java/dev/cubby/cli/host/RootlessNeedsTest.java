package dev.cubby.cli.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RootlessNeedsTest {
  @Test
  void theFirstRangeThatIsLargeEnoughServesByNameOrNumber() {
    SubordinateIds.Tables tables =
        new SubordinateIds.Tables(
            "me", 1000, "other:100000:65536\nme:200000:10\n1000:300000:65536\n", "me:400000:99999");

    assertThat(tables.pick()).isEqualTo(new SubordinateIds(300_000, 400_000));
  }

  @Test
  void withNoRangeTheRemedyNamesOneThatIsFree() {
    SubordinateIds.Tables tables =
        new SubordinateIds.Tables("me", 1000, "other:100000:65536\n", "other:200000:65536\n");

    assertThat(catchThrowableOfType(CubbyException.class, tables::pick).next())
        .endsWith("sudo usermod --add-subuids 265536-331071 --add-subgids 265536-331071 me");
  }

  @Test
  void ubuntusRestrictionIsNamedWithItsRemedy(@TempDir Path sysctls) throws IOException {
    Path file =
        Files.createDirectory(sysctls.resolve("kernel"))
            .resolve("apparmor_restrict_unprivileged_userns");

    Files.writeString(file, "1\n");
    CubbyException restricted = Restrictions.explain(sysctls, "Permission denied");
    Files.writeString(file, "0\n");

    assertThat(restricted).hasMessageContaining("AppArmor");
    assertThat(restricted.next())
        .contains("sudo", "kernel.apparmor_restrict_unprivileged_userns=0");
    assertThat(Restrictions.explain(sysctls, "Permission denied"))
        .hasMessageContaining("Permission denied");
  }
}
