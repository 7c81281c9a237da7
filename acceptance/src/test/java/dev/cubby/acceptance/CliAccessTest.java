package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.ApiKey;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.internal.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedInstallation.class)
@Tag("slow")
class CliAccessTest {
  @Test
  void keyWorksFromAnotherComputerUntilItIsRevoked(TestInstallation cubby) {
    ApiKey key =
        Json.MAPPER.readValue(
            cubby.run("key", "create", "laptop", "--scope", "READ", "--json").succeeded().stdout(),
            ApiKey.class);
    ProcessBuilder list = Launcher.command("ls", "--data", "/no/such");
    list.environment()
        .putAll(Map.of("CUBBY_URL", cubby.url() + "/", "CUBBY_API_KEY", key.secret() + "\r\n"));

    Outcome.of(list).succeeded();
    assertThat(cubby.run("key", "ls").stdout())
        .containsPattern(key.id() + " .* read .* laptop")
        .doesNotContain(key.secret());

    cubby.run("key", "revoke", key.id()).succeeded();
    assertThat(Outcome.of(list).exitCode()).isEqualTo(ErrorCode.UNAUTHENTICATED.exitCode());
  }

  @Test
  void ownersKeyIsNotSentToAnotherUrl(TestInstallation cubby) throws IOException {
    try (ServerSocketChannel other = ServerSocketChannel.open()) {
      other
          .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
          .configureBlocking(false);

      Outcome outcome =
          cubby.run("ls", "--url", "http://127.0.0.1:" + other.socket().getLocalPort());

      assertThat(outcome.stderr()).contains("CUBBY_API_KEY");
      assertThat(other.accept()).as("a connection").isNull();
    }
    cubby.run("ls", "--url", cubby.url()).succeeded();
  }

  @Test
  void filesSavedByAWindowsEditorStillWork(TestInstallation cubby, @TempDir Path data)
      throws IOException {
    Files.writeString(data.resolve("server.url"), "\uFEFF" + cubby.url() + "/\r\n");
    Files.writeString(data.resolve("owner.key"), "\uFEFF " + cubby.key() + "\r\n");

    assertThat(cubby.run("ls", "--data", data.toString()).succeeded().stdout()).startsWith("ID ");
  }

  @Test
  void completionOffersCommandsAndTheirOptions() {
    ProcessBuilder command = Launcher.command("completion", "bash");
    String script =
        """
        source <("$@")
        offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMP_LINE="$*"; _complete_cubby; echo "${COMPREPLY[@]}"; }
        offer cubby sh
        offer cubby exec --back
        """;
    command.command().addAll(0, List.of("bash", "-c", script, "bash"));

    assertThat(Outcome.of(command).stdout().lines()).containsExactly("shell shot", "--background");
  }
}
