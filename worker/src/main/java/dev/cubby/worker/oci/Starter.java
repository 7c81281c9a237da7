package dev.cubby.worker.oci;

import dev.cubby.core.id.Ids;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.Isolation;
import dev.cubby.worker.cgroup.Cgroup;
import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.disk.Disk;
import dev.cubby.worker.image.Kit;
import dev.cubby.worker.linux.PinnedProcess;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Starts containers, each in a cgroup of its own and with the engine for its isolation. */
final class Starter implements Closeable {
  private static final int STARTS_PER_CPU = 2;
  private static final int TOKEN_LENGTH = 32;
  private static final Duration ADMISSION_PATIENCE = Duration.ofSeconds(5);

  /**
   * From inside the container the runtime may read /etc/passwd, which an old disk can make endless.
   */
  private static final long START_MEMORY_BYTES = 256L << 20;

  private final RunFolder files;
  private final CgroupParent cgroups;
  private final Engine qemu;
  private final Engine runsc;
  private final Engine hostKernel;
  private final Semaphore starts =
      new Semaphore(STARTS_PER_CPU * Runtime.getRuntime().availableProcessors(), true);

  Starter(
      Installation installation, RunFolder files, CgroupParent cgroups, Kit kit, Settings settings)
      throws IOException {
    this.files = files;
    this.cgroups = cgroups;
    this.qemu = new Qemu(installation, files, cgroups, kit, settings);
    this.runsc = new Runsc(installation, files, settings);
    this.hostKernel = new HostKernel(installation, files, cgroups, settings);
  }

  Engine engine(Isolation isolation) {
    return switch (isolation) {
      case CONTAINER -> hostKernel;
      case GVISOR -> runsc;
      case MICROVM -> qemu;
    };
  }

  /**
   * A container in which only the guest runs, not yet under its own limits. A failure leaves
   * nothing.
   */
  Container start(Disk disk, Isolation isolation, @Nullable Limits limits) throws IOException {
    String name = Ids.randomText(12);
    String token = Ids.randomText(TOKEN_LENGTH);
    Cgroup cgroup = cgroups.child(name);
    boolean admitted = awaitAdmission();
    try {
      cgroup.create();
      cgroup.limitMemory(START_MEMORY_BYTES);
      int pid = engine(isolation).start(new Engine.Launch(name, token, disk, cgroup, limits));
      PinnedProcess guest =
          cgroup.pin(pid).orElseThrow(() -> new IOException("The guest exited at once"));
      return new Container(name, token, isolation, guest, cgroup, files);
    } catch (IOException | RuntimeException e) {
      try (Closeable _ = () -> files.forget(name)) {
        cgroup.destroy();
      } catch (IOException second) {
        e.addSuppressed(second);
      }
      throw e;
    } finally {
      if (admitted) {
        starts.release();
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (hostKernel;
        qemu) {
      runsc.close();
    }
  }

  /** Spreads a burst over the CPUs, but gives up on that before stalled starts hold up others. */
  private boolean awaitAdmission() throws InterruptedIOException {
    try {
      return starts.tryAcquire(ADMISSION_PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
