package dev.cubby.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdInputStream;
import dev.cubby.core.mirror.Mirrors;
import dev.cubby.sdk.CubbyException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImageBuilderTest {
  @TempDir Path cache;
  private final ByteArrayOutputStream progress = new ByteArrayOutputStream();

  @Test
  void buildsEachRecipeOnceHoweverManyAskAtOnce() throws Exception {
    Recipe recipe = recipe("echo '== mixing' >&2; echo noise >&2; echo run >>../runs; echo layer");
    Callable<Path> build = () -> builder().layer(recipe);

    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Path> layer : threads.invokeAll(List.of(build, build, build))) {
        assertThat(new ZstdInputStream(Files.newInputStream(layer.get()))).hasContent("layer");
      }
    }

    assertThat(cache.resolve("runs")).hasContent("run");
    assertThat(progress.toString(UTF_8)).containsOnlyOnce("mixing").doesNotContain("noise");
    assertThat(builder().layer(recipe("echo other"))).isNotEqualTo(builder().layer(recipe));
  }

  @Test
  void aFailedBuildSaysWhyAndLeavesNoLayerMountOrProcess() throws IOException {
    Recipe recipe =
        recipe(
            """
            mkdir mounted && mount -t tmpfs none mounted
            flock ../held sleep 600 &
            until ! flock -n ../held true; do :; done
            echo half a layer
            echo 'E: no such package' >&2
            exit 1
            """);

    assertThatThrownBy(() -> builder().layer(recipe))
        .hasMessageContaining("E: no such package")
        .isInstanceOfSatisfying(
            CubbyException.class,
            e -> assertThat(e.next()).contains(cache.resolve("test.log").toString()));
    assertThat(cache.toFile().list()).containsOnly("test.log", "workbench.lock", "held");
    assertThat(Files.readString(Path.of("/proc/self/mountinfo"))).doesNotContain(cache.toString());
    assertThat(
            new ProcessBuilder("flock", "-n", cache + "/held", "true")
                .start()
                .onExit()
                .join()
                .exitValue())
        .isZero();
  }

  private ImageBuilder builder() {
    Path nowhere = cache.resolve("nowhere");
    return new ImageBuilder(
        cache,
        Mirrors.discover(nowhere, nowhere, Map.of()),
        new PrintStream(progress, true, UTF_8)::println);
  }

  private static Recipe recipe(String script) {
    return new Recipe("test", "build.sh", Map.of("build.sh", script), null);
  }
}
