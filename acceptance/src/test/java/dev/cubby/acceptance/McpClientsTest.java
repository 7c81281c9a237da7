package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.cubby.sdk.DeviceRequest;
import dev.cubby.sdk.Environment;
import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the tests in {@code acceptance/mcp}, which use the official TypeScript MCP clients and
 * Chromium.
 */
class McpClientsTest {
  private static final Path PACKAGE = Launcher.CHECKOUT.resolve("acceptance/mcp");

  @AutoClose private static TestInstallation cubby;
  private static Map<String, String> variables;

  @AutoClose private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  @BeforeAll
  static void compileAndStart() throws IOException {
    if (Files.notExists(PACKAGE.resolve("node_modules"))) {
      Outcome.of(inPackage("npm", "ci", "--no-audit", "--ignore-scripts")).succeeded();
    }
    Outcome.of(inPackage("npm", "run", "build")).succeeded();

    String gitPort = Integer.toString(TestInstallation.freePort());
    cubby =
        TestInstallation.start(
            Map.of(
                "egress.allow-private",
                "host.cubby.internal:" + gitPort,
                "preview.domain",
                "preview.test"));
    // The tools for these are listed only once there are any. Nothing connects to the device.
    cubby.client().environments().set(new Environment("staging", null, null));
    cubby.client().devices().register(new DeviceRequest("phone", "localhost:" + gitPort, null));
    String readKey = cubby.client().createKey(new KeyRequest("reader", Scope.READ, null)).secret();
    variables =
        Map.of(
            "TEST_URL",
            cubby.url(),
            "TEST_KEY",
            cubby.key(),
            "TEST_READ_KEY",
            readKey,
            "TEST_GIT_PORT",
            gitPort);
  }

  /** All files run at once, since one of them mostly waits, for 75 seconds. */
  @TestFactory
  List<DynamicTest> officialClients() throws IOException {
    try (Stream<Path> sources = Files.list(PACKAGE.resolve("src"))) {
      List<DynamicTest> tests =
          sources
              .map(source -> source.getFileName().toString())
              .filter(name -> name.endsWith(".test.ts"))
              .sorted()
              .map(this::launch)
              .toList();
      assertThat(tests).isNotEmpty();
      return tests;
    }
  }

  private DynamicTest launch(String source) {
    String compiled = "target/" + source.replaceFirst("ts$", "js");
    ProcessBuilder node =
        inPackage("node", "--enable-source-maps", "--test-reporter=spec", compiled);
    node.environment().putAll(variables);
    Future<Outcome> outcome = threads.submit(() -> Outcome.of(node, "", Duration.ofMinutes(8)));
    return dynamicTest(source, () -> outcome.get().succeeded());
  }

  private static ProcessBuilder inPackage(String... command) {
    return new ProcessBuilder(command).directory(PACKAGE.toFile());
  }
}
