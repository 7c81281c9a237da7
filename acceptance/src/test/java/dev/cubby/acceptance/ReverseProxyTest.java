package dev.cubby.acceptance;

import dev.cubby.sdk.InvitationRequest;
import dev.cubby.sdk.Scope;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs {@code acceptance/mcp/src/proxy}, which puts a TLS proxy with one host name before Cubby.
 */
@Tag("slow")
class ReverseProxyTest {
  @Test
  void aConnectorAndItsPersonNeedOnlyOneHostName(@TempDir Path folder) throws Throwable {
    NodePackage.build();
    Outcome.of(
            new ProcessBuilder(
                    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=cubby.test -addext subjectAltName=DNS:cubby.test -keyout key.pem -out chain.pem"
                        .split(" "))
                .directory(folder.toFile()))
        .succeeded();
    String publicUrl = "https://cubby.test:" + TestInstallation.freePort();
    try (TestInstallation cubby =
            TestInstallation.start(Map.of("public-url", publicUrl, "sandbox.image", "default"));
        ExecutorService thread = Executors.newSingleThreadExecutor()) {
      Map<String, String> variables =
          Map.of(
              "TEST_URL",
              publicUrl,
              "TEST_BEHIND_PORT",
              Integer.toString(cubby.port()),
              "TEST_TLS_FOLDER",
              folder.toString(),
              "TEST_INVITATION",
              cubby.client().members().invite(new InvitationRequest(Scope.WRITE, null)).url(),
              "TEST_KEY",
              "none",
              "TEST_READ_KEY",
              "none",
              "TEST_GIT_PORT",
              "0");
      NodePackage.launch("proxy/one-name.test.ts", variables, thread).getExecutable().execute();
    }
  }
}
