package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.sdk.Cell;
import dev.cubby.sdk.CellRequest;
import dev.cubby.sdk.CodeClient;
import dev.cubby.sdk.CubbyClient;
import dev.cubby.sdk.OwnedSandbox;
import dev.cubby.sdk.SandboxStatus;
import dev.cubby.sdk.StartRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the tests in {@code acceptance/mcp/src/e2b}, which use E2B's packages as published. The
 * interpreter's own fronts are tested here too, since building its toolchain takes long.
 */
@ExtendWith(SharedInstallation.class)
class E2bTest {
  private static final String WITH_JUPYTER = "e2b-interpreter";

  @AutoClose private static TestRegistry registry;
  @AutoClose private final ExecutorService threads = Executors.newFixedThreadPool(3);

  @BeforeAll
  static void serveImages(@TempDir Path folder) throws Exception {
    TestImage bare = TestImage.busybox("private");
    try (TestRegistry open = TestRegistry.open(folder)) {
      open.push("bare", bare, TestImage.OCI);
      open.push(
          "app",
          bare.plus(
              new TestImage.Tar().file("bin/bash", "#!/bin/sh\nexec /bin/sh \"$@\"\n").bytes()),
          TestImage.OCI);
    }
    registry = TestRegistry.withPassword(folder);
  }

  @TestFactory
  List<DynamicTest> programs(TestInstallation cubby) throws IOException {
    return launch(cubby, source -> !source.contains("interpreter"));
  }

  @TestFactory
  @Tag("slow")
  List<DynamicTest> interpreterPrograms(TestInstallation cubby) throws IOException {
    return launch(cubby, source -> source.contains("interpreter"));
  }

  private List<DynamicTest> launch(TestInstallation cubby, Predicate<String> wanted)
      throws IOException {
    NodePackage.build();
    String host = cubby.forward(registry);
    return NodePackage.sources("e2b").stream()
        .filter(wanted)
        .map(source ->
            NodePackage.launch(
                source,
                withRegistry(
                    host, variables(cubby, source.replace(".test.ts", "").replace('/', '-'))),
                threads))
        .toList();
  }

  @Test
  @Tag("slow")
  void theJavaClientAndTheCliShareAContext(TestInstallation cubby) throws IOException {
    String key = key(cubby, WITH_JUPYTER);
    try (CubbyClient client = CubbyClient.create(cubby.url(), key);
        OwnedSandbox sandbox =
            client.open(StartRequest.builder().toolchains(List.of("jupyter")).build())) {
      await()
          .atMost(Duration.ofMinutes(8))
          .until(() -> sandbox.status().status() != SandboxStatus.STARTING);
      BiFunction<String, List<String>, Outcome> cli =
          (input, words) -> {
            ProcessBuilder command =
                cubby.command(
                    Stream.concat(Stream.of("code", sandbox.status().id()), words.stream())
                        .toArray(String[]::new));
            command.environment().put("CUBBY_API_KEY", key);
            return Outcome.of(command, input, SandboxFixture.PATIENCE);
          };
      CodeClient code = sandbox.code();

      assertThat(code.run("x = 6").ok()).isTrue();
      assertThat(
              cli.apply("\uFEFFprint('é')\r\nx * 7\r\n", List.of("--file", "-"))
                  .succeeded()
                  .stdout())
          .isEqualTo("é\n42\n");
      Outcome threw = cli.apply("", List.of("x / 0"));
      assertThat(threw.exitCode()).isEqualTo(1);
      assertThat(threw.stderr()).contains("ZeroDivisionError");

      assertThat(cli.apply("", List.of("--file", "absent.py")).stderr())
          .contains("Cannot read the code");

      ProcessBuilder endless = cubby.command("code", sandbox.status().id(), "while True: pass");
      endless.environment().put("CUBBY_API_KEY", key);
      Process interrupted = endless.start();
      await()
          .until(
              () -> code.submit(CellRequest.of("").withWait(Duration.ofSeconds(2))).stillRunning());
      interrupted.destroy();
      assertThat(code.run("").error().name()).isEqualTo("KeyboardInterrupt");

      Cell slow =
          code.submit(CellRequest.of("import time; time.sleep(1); x").withWait(Duration.ZERO));
      assertThat(code.await(slow.execId(), SandboxFixture.PATIENCE).value()).isEqualTo("6");
      assertThat(cli.apply("", List.of("--list")).succeeded().stdout())
          .contains("python", "/workspace");
      assertThat(cli.apply("", List.of("--rm", "python", "--dry-run")).succeeded().stdout())
          .contains("variables");
      assertThat(cli.apply("", List.of("--dry-run", "x = 0")).stderr()).contains("only with --rm");
      assertThat(code.run("x").value()).isEqualTo("6");
      cli.apply("", List.of("--rm", "python")).succeeded();
      assertThat(code.contexts()).isEmpty();
    }
  }

  static Map<String, String> variables(TestInstallation cubby, String project) {
    return cubby.variables(
        Map.of(
            "E2B_API_URL",
            cubby.url(),
            "E2B_SANDBOX_URL",
            cubby.url(),
            "E2B_API_KEY",
            key(cubby, project)));
  }

  private static Map<String, String> withRegistry(String host, Map<String, String> variables) {
    Map<String, String> all = new HashMap<>(variables);
    all.putAll(
        Map.of(
            "TEST_REGISTRY",
            host,
            "TEST_REGISTRY_USER",
            TestRegistry.USER,
            "TEST_REGISTRY_PASSWORD",
            TestRegistry.PASSWORD));
    return all;
  }

  /** An owner's, since only that may pull from loopback. */
  private static String key(TestInstallation cubby, String project) {
    return cubby
        .run("key", "create", "--e2b", "--scope", "owner", "--project", project)
        .succeeded()
        .stdout()
        .strip();
  }
}
