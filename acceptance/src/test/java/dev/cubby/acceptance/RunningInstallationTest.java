package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.acceptance.TestInstallation.Part;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** What {@code cubby up} has made of the machine once it is ready. */
@ExtendWith(SharedInstallation.class)
@Tag("root")
class RunningInstallationTest {
  @Test
  void theServerHasNoPrivileges(TestInstallation cubby) throws IOException {
    String ids = ("\t" + cubby.installation().serverId()).repeat(4);
    String none = "\t0000000000000000";

    assertThat(proc(cubby, Part.SERVER, "status").lines().map(String::strip))
        .contains("Uid:" + ids, "Gid:" + ids, "Groups:", "NoNewPrivs:\t1")
        .contains("CapEff:" + none, "CapPrm:" + none, "CapBnd:" + none, "CapAmb:" + none);
    assertThat(proc(cubby, Part.SERVER, "environ").split("\0"))
        .allMatch(variable -> variable.matches("(PATH|LANG|PWD|SHLVL|_)=.*"));
    assertThat(proc(cubby, Part.SERVER, "cmdline")).contains("-Xmx131072k");
  }

  @Test
  void theKeyIsInNoCommandLineEnvironmentOrLog(TestInstallation cubby) throws IOException {
    for (Part part : Part.values()) {
      assertThat(proc(cubby, part, "cmdline") + proc(cubby, part, "environ"))
          .doesNotContain(cubby.key());
    }
    assertThat(cubby.output()).doesNotContain(cubby.key());
  }

  @Test
  void theServerAndWorkerHoldNoFileOfTheCheckout(TestInstallation cubby) {
    for (Part part : List.of(Part.SERVER, Part.WORKER)) {
      assertThat(Outcome.of("ls", "-l", "/proc/" + cubby.pid(part) + "/fd").stdout())
          .contains("/program/cubby.jar")
          .doesNotContain("/cli/target/");
    }
  }

  @Test
  void aSecondUpSaysThatOneIsRunningAndLeavesItAlone(TestInstallation cubby) {
    long server = cubby.pid(Part.SERVER);

    Outcome second = cubby.run("up", "--port", Integer.toString(cubby.port()));

    assertThat(second.exitCode()).isEqualTo(ErrorCode.CONFLICT.exitCode());
    assertThat(second.stderr()).contains("already running", cubby.url(), "cubby down --data");
    assertThat(cubby.pid(Part.SERVER)).isEqualTo(server);
    assertThat(cubby.isHealthy()).isTrue();
  }

  @Test
  void aCopyOfTheDataDirectoryCannotStopTheOriginal(TestInstallation cubby, @TempDir Path copy)
      throws IOException {
    Files.copy(cubby.data().resolve("installation.json"), copy.resolve("installation.json"));

    Outcome down = cubby.run("down", "--data", copy.toString());

    assertThat(down.exitCode()).isEqualTo(ErrorCode.CONFLICT.exitCode());
    assertThat(down.stderr()).contains("is a copy");
    assertThat(cubby.isHealthy()).isTrue();
  }

  @Test
  void doctorFindsNothingFailed(TestInstallation cubby) {
    Map<String, String> levels = new HashMap<>();
    for (JsonNode finding :
        Json.MAPPER.readTree(cubby.run("doctor", "--json").succeeded().stdout()).get("checks")) {
      levels.put(finding.get("name").asString(), finding.get("level").asString());
    }

    assertThat(levels)
        .containsEntry("jdk", "ok")
        .containsEntry("settings", "ok")
        .containsEntry("server", "ok")
        .containsEntry("worker", "ok")
        .doesNotContainValue("failed");
  }

  private static String proc(TestInstallation cubby, Part part, String file) throws IOException {
    return Files.readString(Path.of("/proc/" + cubby.pid(part), file), ISO_8859_1);
  }
}
