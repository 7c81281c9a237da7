package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cubby.sdk.KeyRequest;
import dev.cubby.sdk.Scope;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs the tests in {@code acceptance/mcp/src/browser}: MCP clients, Playwright and our own client,
 * on the default image.
 */
@ExtendWith(SharedInstallation.class)
abstract class NodeClientsTest {
  @AutoClose private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  @BeforeAll
  static void prepare(TestInstallation cubby) {
    NodePackage.build();
    cubby.client().sandbox(ScreenFixture.ready(cubby, StartRequest.builder())).stop();
  }

  /** All files run at once, since one of them waits for a token to expire. */
  @TestFactory
  List<DynamicTest> clients(TestInstallation cubby) throws IOException {
    Map<String, String> variables =
        Map.of(
            "TEST_URL", cubby.url(),
            "TEST_KEY",
                cubby.client().createKey(new KeyRequest("admin", Scope.ADMIN, "node")).secret(),
            "TEST_READ_KEY",
                cubby.client().createKey(new KeyRequest("reader", Scope.READ, "node")).secret(),
            "TEST_GIT_PORT", "0");
    return NodePackage.sources("browser").stream()
        .map(source -> NodePackage.launch(source, variables, threads))
        .toList();
  }

  @Test
  void theTypeScriptExampleInTheDocsCompilesAndRuns(TestInstallation cubby) throws IOException {
    Path folder = Files.createDirectories(NodePackage.FOLDER.resolve("target/example"));
    Files.writeString(folder.resolve("example.ts"), DocExamples.block("docs/sdks.md", "ts"));
    Outcome.of(
            NodePackage.command(
                "npx",
                "--no",
                "--",
                "tsc",
                "--ignoreConfig",
                "--strict",
                "--skipLibCheck",
                "--module",
                "nodenext",
                "--types",
                "node",
                folder + "/example.ts"))
        .succeeded();
    ProcessBuilder example = new ProcessBuilder("node", "example.js").directory(folder.toFile());
    example.environment().putAll(Map.of("CUBBY_URL", cubby.url(), "CUBBY_API_KEY", cubby.key()));

    assertThat(Outcome.of(example).succeeded().stdout()).isEqualTo("Hello\nsucceeded\nHello\n");

    assertThat(Files.readAllBytes(folder.resolve("page.png"))).startsWith(0x89, 'P', 'N', 'G');
  }
}
