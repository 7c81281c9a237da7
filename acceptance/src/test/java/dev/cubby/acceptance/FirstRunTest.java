package dev.cubby.acceptance;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A first run in an empty directory, started through sudo and behind a proxy. */
@Tag("root")
class FirstRunTest {
  private static final String PUBLIC_URL = "https://cubby.example.test";
  private static final int CALLER = 54_321;

  private static TestInstallation cubby;

  @BeforeAll
  static void start() {
    cubby =
        TestInstallation.start(
            Map.of(),
            up -> {
              up.command().addAll(List.of("--public-url", PUBLIC_URL));
              up.environment().put("CUBBY_POOL_SIZE", "0");
              up.environment().put("SUDO_UID", Integer.toString(CALLER));
              up.environment().put("SUDO_GID", Integer.toString(CALLER));
            });
  }

  @AfterAll
  static void stop() {
    if (cubby != null) {
      cubby.close();
    }
  }

  @Test
  void theOwnersKeyIsPrivateToTheCallerAndOpensTheProject() throws IOException {
    Path file = cubby.installation().ownerKeyFile();

    assertThat(cubby.key()).matches("cubby_[0-9a-z]{40}");
    assertThat(mode(file)).isEqualTo("rw-------");
    assertThat(Files.getAttribute(file, "unix:uid")).isEqualTo(CALLER);
    assertThat(cubby.client().list(true, null).sandboxes()).isEmpty();
  }

  @Test
  void theDataDirectoryIsLaidOut() throws IOException {
    Installation installation = cubby.installation();

    assertThat(installation.data().resolve("cubby.conf")).content().contains("#port = 7700");
    assertThat(cubby.data().resolve("server.url")).hasContent(cubby.url());
    assertThat(mode(cubby.data().resolve("server.url"))).isEqualTo("rw-r--r--");
    assertThat(mode(installation.serverData())).isEqualTo("rwx------");
    assertThat(Files.getAttribute(installation.serverData(), "unix:uid"))
        .isEqualTo(installation.serverId());
  }

  @Test
  void upPrintsWhatToPasteIntoEachAgent() {
    assertThat(cubby.output())
        .contains("Claude Code", "Codex", "Gemini CLI", "Cursor", "VS Code")
        .contains("Cubby is ready at " + PUBLIC_URL)
        .contains(
            "claude mcp add --scope user cubby -- %s mcp --data '%s'"
                .formatted(Launcher.SCRIPT, cubby.data()))
        .doesNotContain(cubby.key());
  }

  @Test
  void onlyThePublicAndLocalHostsAreServed() throws IOException {
    assertThat(statusLine("cubby.example.test")).contains(" 200 ");
    assertThat(statusLine("127.0.0.1:" + cubby.port())).contains(" 200 ");
    assertThat(statusLine("other.example.test")).contains(" 403 ");
  }

  @Test
  void deletingTheKeyFileReplacesTheKey() throws IOException {
    String lost = cubby.key();

    assertThat(cubby.terminate()).isZero();
    Files.delete(cubby.installation().ownerKeyFile());
    cubby.up();

    assertThat(cubby.client().keys()).isNotEmpty();
    try (CubbyClient old = CubbyClient.create(cubby.url(), lost)) {
      assertThatThrownBy(old::keys)
          .isInstanceOfSatisfying(
              CubbyException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNAUTHENTICATED));
    }
  }

  /** By hand, since Java's client lets no caller set Host. */
  private static String statusLine(String host) throws IOException {
    String request =
        "GET /v1/sandboxes HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nConnection: close\r\n\r\n"
            .formatted(host, cubby.key());
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), cubby.port())) {
      socket.getOutputStream().write(request.getBytes(US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), US_ASCII)
          .lines()
          .findFirst()
          .orElseThrow();
    }
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
