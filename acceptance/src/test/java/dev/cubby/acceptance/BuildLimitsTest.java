package dev.cubby.acceptance;

import static dev.cubby.acceptance.SandboxFixture.PATIENCE;
import static dev.cubby.acceptance.SandboxFixture.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.BuildRequest;
import dev.cubby.sdk.ExecResult;
import dev.cubby.sdk.SandboxClient;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The settings that bound the build cache and toolchains. */
@Tag("slow")
class BuildLimitsTest {
  @AutoClose private static TestInstallation cubby;

  @BeforeAll
  static void start() {
    cubby =
        TestInstallation.start(
            Map.of(
                "build.keep-bytes",
                "1 MiB",
                "toolchain.timeout",
                "3s",
                "storage.collect-interval",
                "1s"));
  }

  @Test
  void theLeastRecentlyUsedBuildGoesAndOneTooLargeDisplacesNone() {
    SandboxClient sandbox = cubby.client().sandbox(cubby.client().start(with()).id());
    for (String size : List.of("400K", "401K", "400K", "402K")) {
      build(sandbox, size);
    }
    assertThat(build(sandbox, "2M").message()).contains("Not cached", "build.keep-bytes");

    assertThat(build(sandbox, "400K").reused()).isTrue();
    assertThat(build(sandbox, "402K").reused()).isTrue();
    assertThat(build(sandbox, "401K").reused()).isFalse();
    sandbox.stop();
  }

  @Test
  void aRecipeThatRunsTooLongFailsTheStart() throws IOException {
    recipe("endless", "echo begun; sleep 600");
    assertThat(refusal(() -> cubby.client().start(with("endless"))).message())
        .contains("toolchain.timeout", "begun");
  }

  @Test
  void anEditedRecipeLetsGoOfItsImageWhichItsSandboxKeeps() throws IOException, SQLException {
    recipe("tool", "echo old >/version");
    SandboxClient sandbox = cubby.client().sandbox(cubby.client().start(with("tool")).id());
    assertThat(pinnedImages()).isEqualTo(1);

    recipe("tool", "echo new >/version");

    await().atMost(PATIENCE).until(() -> pinnedImages() == 0);
    sandbox.park();
    assertThat(sandbox.exec("cat /version").stdout()).isEqualTo("old\n");
    sandbox.stop();
  }

  private static ExecResult build(SandboxClient sandbox, String size) {
    return sandbox.build(
        BuildRequest.shell("head -c %s /dev/urandom >out".formatted(size)).out("out").build());
  }

  private static void recipe(String name, String text) throws IOException {
    Files.writeString(cubby.installation().toolchains().resolve(name + ".sh"), text);
  }

  private static StartRequest with(String... toolchains) {
    return StartRequest.builder()
        .size(0.5)
        .toolchains(List.of(toolchains))
        .waitUpTo(PATIENCE)
        .build();
  }

  private static int pinnedImages() throws SQLException {
    Path file = cubby.installation().serverData().resolve("cubby.db");
    try (Connection store =
            DriverManager.getConnection("jdbc:sqlite:" + file.toUri() + "?mode=ro");
        Statement query = store.createStatement();
        ResultSet count = query.executeQuery("SELECT COUNT(*) FROM toolchains")) {
      assertThat(count.next()).isTrue();
      return count.getInt(1);
    }
  }
}
