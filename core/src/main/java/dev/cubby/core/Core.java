package dev.cubby.core;

import dev.cubby.core.call.Context;
import dev.cubby.core.file.DiskQuota;
import dev.cubby.core.file.SandboxFiles;
import dev.cubby.core.process.Logs;
import dev.cubby.core.process.Processes;
import dev.cubby.core.project.Keys;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.sandbox.Instructions;
import dev.cubby.core.sandbox.Reconciler;
import dev.cubby.core.sandbox.Sandboxes;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.store.Hints;
import dev.cubby.core.store.Store;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Health;
import dev.cubby.sdk.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One server's services over one store and one machine, with their background duties. */
public final class Core implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Core.class);

  private final ExecutorService background =
      Executors.newThreadPerTaskExecutor(
          Thread.ofVirtual().name("core").uncaughtExceptionHandler((_, e) -> report(e)).factory());
  private final Settings settings;
  private final Keys keys;
  private final Sandboxes sandboxes;
  private final Processes processes;
  private final Logs logs;
  private final SandboxFiles files;
  private final Reconciler reconciler;
  private final DiskQuota quota;
  private volatile boolean reconciled;

  /**
   * What is particular to one server.
   *
   * @param name stays the same over a restart, so that the server keeps its leases
   * @param machineEnv variables that lead tools to this machine's mirrors and certificates
   */
  public record Server(
      String name,
      Settings settings,
      InstantSource clock,
      Path instructionsFile,
      Map<String, String> machineEnv) {}

  public Core(Server server, Store store, Machine machine) {
    settings = server.settings();
    Context context =
        new Context(store, new Hints(), settings, server.clock(), server.name(), background);
    keys = new Keys(store, server.clock());
    sandboxes = new Sandboxes(context, machine, new Instructions(server.instructionsFile()));
    processes = new Processes(context, sandboxes, server.machineEnv());
    logs = new Logs(context, sandboxes);
    files = new SandboxFiles(context, sandboxes);
    reconciler = sandboxes.reconciler();
    quota = new DiskQuota(context, machine, reconciler, processes);
  }

  /**
   * Begins the background duties. Each has its own thread, so that one that stalls delays no other.
   */
  public void start() {
    repeat(() -> Duration.ofSeconds(10), reconciler::renewLease);
    repeat(() -> Duration.ofMillis(500), reconciler::runTimers);
    repeat(
        () -> Duration.ofMillis(reconciled ? 2000 : 100),
        () -> {
          reconciler.reconcile();
          reconciled = true;
        });
    repeat(() -> Duration.ofSeconds(2), processes::resume);
    repeat(() -> settings.get(Settings.DISK_POLL), quota::poll);
    repeat(() -> Duration.ofHours(1), reconciler::forgetHistory);
  }

  public Health health() {
    try {
      sandboxes.requireStartable();
    } catch (CubbyException e) {
      return new Health(false, e.problem());
    }
    return reconciled
        ? new Health(true, null)
        : new Health(
            false,
            new Problem(
                ErrorCode.UNAVAILABLE,
                "The server is still taking stock of its sandboxes.",
                "Retry in a moment."));
  }

  public Settings settings() {
    return settings;
  }

  public Keys keys() {
    return keys;
  }

  public Sandboxes sandboxes() {
    return sandboxes;
  }

  public Processes processes() {
    return processes;
  }

  public Logs logs() {
    return logs;
  }

  public SandboxFiles files() {
    return files;
  }

  /** Ends the background work. Sandboxes and their commands run on. */
  @Override
  public void close() {
    background.shutdownNow();
    background.close();
  }

  private void repeat(Supplier<Duration> pause, Runnable duty) {
    background.execute(() -> {
      try {
        while (true) {
          try {
            duty.run();
          } catch (RuntimeException e) {
            report(e);
          }
          Thread.sleep(pause.get());
        }
      } catch (InterruptedException closing) {
        Thread.currentThread().interrupt();
      }
    });
  }

  /** A refusal from the worker or a guest is routine: the duty comes round again. */
  private static void report(Throwable failure) {
    if (failure instanceof CubbyException || Thread.currentThread().isInterrupted()) {
      LOG.debug("Background work was put off", failure);
    } else {
      LOG.error("Background work failed", failure);
    }
  }
}
