package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which {@code cubby up} declines to start, each with its remedy. */
class RefusedStartTest {
  @TempDir Path data;

  @AfterEach
  void down() {
    Outcome.of(Launcher.command("down", "--data", data.toString())).succeeded();
  }

  @Test
  void anUnknownSettingNamesItsLineAndTheNearestKey() throws IOException {
    Files.writeString(data.resolve("cubby.conf"), "# mine\npool.sise = 2\n");

    Outcome up = Outcome.of(up());

    assertThat(up.exitCode()).isEqualTo(ErrorCode.INVALID.exitCode());
    assertThat(up.stderr()).contains("cubby.conf, line 2", "Did you mean pool.size?");
    assertThat(data.resolve("installation.json")).doesNotExist();
  }

  @Test
  void anUnknownVariableNamesTheNearest() throws IOException {
    ProcessBuilder up = up();
    up.environment().put("CUBBY_PROT", "7701");

    assertThat(Outcome.of(up).stderr()).contains("Did you mean CUBBY_PORT?");
  }

  @Test
  void aPortInUseIsNamedBeforeAnythingStarts() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Outcome up = Outcome.of(up(taken.getLocalPort()));

      assertThat(up.exitCode()).isEqualTo(ErrorCode.CONFLICT.exitCode());
      assertThat(up.stderr()).contains("Port " + taken.getLocalPort(), "in use", "--port");
      assertThat(data.resolve("worker")).doesNotExist();
    }
  }

  @Test
  void someoneElsesDirectoryIsLeftUntouched() throws IOException {
    Path thesis = Files.writeString(data.resolve("thesis.tex"), "");
    var mode = Files.getPosixFilePermissions(data);

    assertThat(Outcome.of(up()).stderr()).contains("not a Cubby data directory", "thesis.tex");
    assertThat(data.toFile().listFiles()).containsExactly(thesis.toFile());
    assertThat(Files.getPosixFilePermissions(data)).isEqualTo(mode);
  }

  private ProcessBuilder up() throws IOException {
    return up(TestInstallation.freePort());
  }

  private ProcessBuilder up(int port) {
    return Launcher.command("up", "--data", data.toString(), "--port", Integer.toString(port));
  }
}
