package dev.cubby.acceptance;

import dev.cubby.sdk.DeviceRequest;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the tests in {@code acceptance/mcp}, which use the official TypeScript MCP clients and
 * Chromium.
 */
class McpClientsTest {
  @AutoClose private static TestInstallation cubby;
  private static Map<String, String> variables;

  @AutoClose
  private final ExecutorService threads =
      Executors.newFixedThreadPool(ChartInstallation.isWanted() ? 4 : 32);

  @BeforeAll
  static void compileAndStart() throws IOException {
    NodePackage.build();
    String gitPort = Integer.toString(TestInstallation.freePort());
    String gitHost =
        ChartInstallation.isWanted() ? ChartInstallation.testersName() : "host.cubby.internal";
    cubby =
        TestInstallation.start(
            Map.of(
                "egress.allow-private",
                gitHost + ":" + gitPort,
                "preview.domain",
                "preview.test",
                "prompt.command",
                SharedInstallation.AGENT));
    cubby.forward(Integer.parseInt(gitPort));
    // The tools for these are listed only once there are any. Nothing connects to the device.
    cubby.client().environments().set(new Environment("staging", null, null, null));
    cubby.client().devices().register(new DeviceRequest("phone", "localhost:" + gitPort, null));
    String readKey = cubby.client().createKey(new KeyRequest("reader", Scope.READ, null)).secret();
    variables =
        cubby.variables(
            Map.of("TEST_READ_KEY", readKey, "TEST_GIT_HOST", gitHost, "TEST_GIT_PORT", gitPort));
  }

  /**
   * All files run at once, since one of them mostly waits, for 75 seconds. Beside a whole cluster,
   * fewer do.
   */
  @TestFactory
  List<DynamicTest> officialClients() throws IOException {
    return NodePackage.sources("").stream()
        .map(source -> NodePackage.launch(source, variables, threads))
        .toList();
  }
}
