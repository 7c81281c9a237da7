package dev.cubby.worker.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.cubby.core.mirror.Mirrors;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Builds layers from recipes, each once, into a cache that a machine's installations share. */
final class ImageBuilder {
  private static final Duration TIMEOUT = Duration.ofHours(1);
  private static final Duration HEARTBEAT = Duration.ofSeconds(30);
  private static final Set<String> INHERITED = Set.of("http_proxy", "https_proxy", "no_proxy");

  /** However the script or the worker ends, the build's mounts and processes end with it. */
  private static final List<String> ISOLATED_BASH =
      List.of(
          "setpriv",
          "--pdeathsig=KILL",
          "unshare",
          "--mount",
          "--propagation=private",
          "--uts",
          "--ipc",
          "--pid",
          "--fork",
          "--kill-child",
          "--mount-proc",
          "bash");

  private final Path cache;
  private final Mirrors mirrors;
  private final Consumer<String> progress;

  ImageBuilder(Path cache, Mirrors mirrors, Consumer<String> progress) {
    this.cache = cache;
    this.mirrors = mirrors;
    this.progress = progress;
  }

  /** The recipe's layer, as a zstd tar. */
  Path layer(Recipe recipe) {
    Path layer = cache.resolve(recipe.layer());
    if (Files.exists(layer)) {
      return layer;
    }
    Path base = recipe.base() == null ? null : layer(recipe.base());
    try (Workbench bench =
        Workbench.take(
            Files.createDirectories(cache),
            () -> progress.accept("Waiting for another Cubby that is building an image."))) {
      if (!Files.exists(layer)) {
        if (base != null) {
          decompress(base, bench.folder().resolve("base.tar"));
        }
        Files.move(build(recipe, bench.folder()), layer, StandardCopyOption.ATOMIC_MOVE);
      }
      return layer;
    } catch (IOException | ExecutionException e) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The %s image could not be built in %s: %s.".formatted(recipe.name(), cache, e),
          "Make sure that Cubby can write 4 GiB there.",
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "The build of the %s image was interrupted.".formatted(recipe.name()),
          "Start Cubby again.",
          e);
    }
  }

  private Path build(Recipe recipe, Path folder)
      throws IOException, ExecutionException, InterruptedException {
    progress.accept(
        "Building the %s image. This takes a few minutes, once on each machine."
            .formatted(recipe.name()));
    Path layer = folder.resolve("layer");
    Path logFile = cache.resolve(recipe.name() + ".log");
    BuildLog log = new BuildLog(logFile, progress);
    Process script = start(recipe, folder);
    try (ExecutorService readers = Executors.newCachedThreadPool()) {
      try {
        Future<?> messages =
            readers.submit(untilFailure(script, () -> log.follow(script.errorReader(UTF_8))));
        Future<?> output =
            readers.submit(untilFailure(script, () -> compress(script.getInputStream(), layer)));
        boolean ended = awaitEnd(script, log);
        if (ended) {
          messages.get();
          output.get();
        }
        if (!ended || script.exitValue() != 0) {
          throw new CubbyException(
              ErrorCode.UNAVAILABLE,
              "The build of the %s image %s:\n%s"
                  .formatted(
                      recipe.name(), ended ? "failed" : "took over an hour", log.lastWords()),
              ("Check that mmdebstrap is installed, that %s can be reached and carries Debian 13,"
                      + " and that %s has 4 GiB free. The next start that needs it tries again. The"
                      + " whole log is %s.")
                  .formatted(mirrors.debianArchive(), cache, logFile));
        }
      } finally {
        script.destroyForcibly();
      }
    }
    return layer;
  }

  private Process start(Recipe recipe, Path folder) throws IOException {
    // apt downloads as a user of its own, who must be able to read the keys and settings.
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    for (Map.Entry<String, String> file : recipe.files().entrySet()) {
      Path path = folder.resolve(file.getKey());
      Files.createDirectories(requireNonNull(path.getParent()));
      Files.setPosixFilePermissions(
          Files.writeString(path, file.getValue()), PosixFilePermissions.fromString("rw-r--r--"));
    }
    mirrors.offerOnHost(folder.resolve("host"));
    ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(ISOLATED_BASH));
    builder.command().add(recipe.script());
    builder.environment().keySet().retainAll(INHERITED);
    builder.environment().put("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
    builder.environment().put("LC_ALL", "C.UTF-8");
    return builder.directory(folder.toFile()).start();
  }

  private static boolean awaitEnd(Process script, BuildLog log) throws InterruptedException {
    for (long beat = 0; beat < TIMEOUT.dividedBy(HEARTBEAT); beat++) {
      if (script.waitFor(HEARTBEAT)) {
        return true;
      }
      log.show("still working");
    }
    return false;
  }

  private interface Reading {
    void run() throws IOException;
  }

  /** A script whose output nobody reads would block until the timeout. */
  private static Runnable untilFailure(Process script, Reading reading) {
    return () -> {
      try {
        reading.run();
      } catch (IOException e) {
        script.toHandle().destroyForcibly();
        throw new UncheckedIOException(e);
      }
    };
  }

  private static void decompress(Path layer, Path tar) throws IOException {
    try (InputStream input = new ZstdInputStreamNoFinalizer(Files.newInputStream(layer))) {
      Files.copy(input, tar);
    }
  }

  private static void compress(InputStream tar, Path layer) throws IOException {
    try (OutputStream output =
        new ZstdOutputStreamNoFinalizer(Files.newOutputStream(layer)).setChecksum(true)) {
      tar.transferTo(output);
    }
    try (FileOutputStream written = new FileOutputStream(layer.toFile(), true)) {
      written.getFD().sync();
    }
  }
}
