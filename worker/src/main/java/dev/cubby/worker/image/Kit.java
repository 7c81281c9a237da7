package dev.cubby.worker.image;

import dev.cubby.core.runtime.NotYet;
import dev.cubby.core.settings.HostSpace;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.tar.Allowance;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.layer.Layers;
import dev.cubby.worker.linux.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The root file system from which virtual machines are run, with QEMU and their kernel. It is built
 * like an image when the first one starts. Safe for many threads.
 */
public final class Kit {
  private static final Logger LOG = LoggerFactory.getLogger(Kit.class);
  private static final Duration WAIT = Duration.ofSeconds(1);
  private static final long MAX_BYTES = 2L << 30;

  private final Path folder;
  private final Layers layers;
  private final long reserveBytes;
  private @Nullable CompletableFuture<Path> attempt;
  private volatile String progress = "";

  public Kit(Installation installation, Settings settings) {
    this.folder = installation.workerData().resolve("microvm");
    this.layers = new Layers(installation.firstHostId());
    this.reserveBytes = settings.get(Settings.DISK_RESERVE);
  }

  /**
   * Its folder, which must never be written.
   *
   * @throws NotYet after a second, while it is being built
   * @throws CubbyException {@code UNAVAILABLE} if that has failed. The next call tries again.
   */
  public Path root() throws InterruptedIOException {
    CompletableFuture<Path> current = attempt();
    try {
      return current.get(WAIT.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw new NotYet(
          true, "QEMU and a kernel are being fetched, once on each machine" + progress);
    } catch (ExecutionException e) {
      forgetFailure();
      throw e.getCause() instanceof CubbyException failure ? failure : unusable(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** Deletes all but the present one. Only while no virtual machine runs. */
  public void collect() throws IOException {
    List<String> names = Folders.names(folder);
    if (!names.isEmpty()) {
      Path layer = LayerCache.place(recipe());
      String present = Files.exists(layer) ? name(layer) : "";
      for (String name : names) {
        if (!name.equals(present)) {
          Folders.delete(folder.resolve(name));
        }
      }
    }
  }

  private synchronized CompletableFuture<Path> attempt() {
    if (attempt == null) {
      progress = ".";
      attempt =
          CompletableFuture.supplyAsync(
              this::prepare, Thread.ofPlatform().name("kit").daemon()::start);
    }
    return attempt;
  }

  private synchronized void forgetFailure() {
    if (attempt != null && attempt.isCompletedExceptionally()) {
      attempt = null;
    }
  }

  private Path prepare() {
    Path layer = LayerCache.layer(recipe(), this::report);
    try {
      Path root = Folders.ensure(folder, 0700).resolve(name(layer));
      if (Files.notExists(root)) {
        Path draft = folder.resolve("draft");
        Folders.delete(draft);
        try (InputStream tar = Files.newInputStream(layer)) {
          layers.apply(
              tar, draft, new Allowance(MAX_BYTES, () -> HostSpace.require(folder, reserveBytes)));
        }
        Files.move(draft, root, StandardCopyOption.ATOMIC_MOVE);
      }
      return root;
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private void report(String line) {
    System.out.println(line);
    progress = ": " + line.strip();
  }

  /** With the time of its build, so that deleting the layer brings in Debian's updates. */
  private static String name(Path layer) throws IOException {
    return recipe().id() + "-" + Files.getLastModifiedTime(layer).toMillis();
  }

  private static Recipe recipe() {
    return Recipe.load(
        "microvm",
        null,
        "build-microvm.sh",
        "recipe.sh",
        "debian-archive-keys.asc",
        "microvm/init",
        "microvm/modprobe",
        "microvm/run");
  }

  private CubbyException unusable(@Nullable Throwable cause) {
    LOG.error("Could not prepare the kit for virtual machines.", cause);
    return new CubbyException(
        ErrorCode.UNAVAILABLE,
        "QEMU and its kernel could not be unpacked on Cubby's machine.",
        "Check that its data directory has 1 GiB free, and retry. Cubby's log has the cause.");
  }
}
