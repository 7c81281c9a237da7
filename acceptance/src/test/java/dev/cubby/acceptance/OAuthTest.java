package dev.cubby.acceptance;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the tests in {@code acceptance/mcp/src/oauth}, in which apps and the CLI sign in. */
@ExtendWith(SharedInstallation.class)
@Tag("root")
class OAuthTest {
  /** One file at a time, since a test restarts the server. */
  @AutoClose private final ExecutorService threads = Executors.newSingleThreadExecutor();

  private HttpServer idle;

  @BeforeEach
  void offerALongIdle(TestInstallation cubby) throws IOException {
    idle = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    idle.createContext(
        "/",
        exchange -> {
          try (exchange) {
            expireAccessTokens(cubby);
            cubby.restart(TestInstallation.Part.SERVER);
            exchange.sendResponseHeaders(204, -1);
          }
        });
    idle.start();
  }

  @AfterEach
  void stop() {
    idle.stop(0);
  }

  @TestFactory
  List<DynamicTest> apps(TestInstallation cubby) throws IOException {
    NodePackage.build();
    Map<String, String> variables = new HashMap<>(Launcher.command().environment());
    variables.putAll(
        Map.of(
            "TEST_URL",
            cubby.url(),
            "TEST_KEY",
            cubby.key(),
            "TEST_IDLE_URL",
            "http://127.0.0.1:" + idle.getAddress().getPort(),
            "TEST_READ_KEY",
            "none",
            "TEST_GIT_PORT",
            "0"));
    return NodePackage.sources("oauth").stream()
        .map(source -> NodePackage.launch(source, variables, threads))
        .toList();
  }

  /** A lifetime short enough to wait for would also end tokens in the middle of other checks. */
  private static void expireAccessTokens(TestInstallation cubby) throws IOException {
    Path file = cubby.installation().serverData().resolve("cubby.db");
    try (Connection db =
            DriverManager.getConnection("jdbc:sqlite:" + file + "?busy_timeout=30000");
        Statement sql = db.createStatement()) {
      sql.execute("UPDATE access_tokens SET expires_at = 0");
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
