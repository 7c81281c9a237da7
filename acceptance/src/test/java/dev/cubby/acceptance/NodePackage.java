package dev.cubby.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** The tests in {@code acceptance/mcp}, which Node runs. */
final class NodePackage {
  static final Path FOLDER = Launcher.CHECKOUT.resolve("acceptance/mcp");

  private NodePackage() {}

  /** Two JVMs may ask at once, and neither may compile while the other's tests load. */
  static void build() {
    String script =
        """
        for package in ../../clients/typescript .; do
          [ -d $package/node_modules ] || npm --prefix $package ci --no-audit --ignore-scripts
        done
        [ -e target/built ] && [ -z "$(find src ../../clients/typescript/src ../../docs/openapi.json -newer target/built)" ] && exit
        npm --prefix ../../clients/typescript run build
        npm run build
        touch target/built
        """;
    Outcome.of(command("flock", "package.json", "sh", "-ec", script)).succeeded();
  }

  /** The test files in a folder of {@code src}. */
  static List<String> sources(String folder) throws IOException {
    try (Stream<Path> files = Files.list(FOLDER.resolve("src").resolve(folder))) {
      List<String> sources =
          files
              .map(file -> FOLDER.resolve("src").relativize(file).toString())
              .filter(name -> name.endsWith(".test.ts"))
              .sorted()
              .toList();
      assertThat(sources).isNotEmpty();
      return sources;
    }
  }

  /** Begins to run one test file. */
  static DynamicTest launch(String source, Map<String, String> variables, ExecutorService threads) {
    ProcessBuilder node =
        command(
            "node",
            "--enable-source-maps",
            "--test-reporter=spec",
            "target/" + source.replaceFirst("ts$", "js"));
    node.environment().putAll(variables);
    Future<Outcome> outcome = threads.submit(() -> Outcome.of(node, "", Duration.ofMinutes(8)));
    return DynamicTest.dynamicTest(source, () -> outcome.get().succeeded());
  }

  static ProcessBuilder command(String... words) {
    return new ProcessBuilder(words).directory(FOLDER.toFile());
  }
}
