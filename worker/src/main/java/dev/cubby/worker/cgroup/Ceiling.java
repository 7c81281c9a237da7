package dev.cubby.worker.cgroup;

import dev.cubby.worker.linux.Kernel;
import java.io.IOException;
import java.nio.file.Path;

/** The most that something can have. */
record Ceiling(double cpus, long memoryBytes, long tasks) {
  static final Ceiling NONE = new Ceiling(Double.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);

  private static final long LEAST_RESERVE_BYTES = 1L << 30;

  static Ceiling ofMachine() throws IOException {
    return new Ceiling(
        Runtime.getRuntime().availableProcessors(),
        Kernel.field(Path.of("/proc/meminfo"), "MemTotal:") * 1024,
        Math.min(
            Kernel.sysctl("kernel.pid_max").orElse(Long.MAX_VALUE),
            Kernel.sysctl("kernel.threads-max").orElse(Long.MAX_VALUE)));
  }

  Ceiling min(Ceiling other) {
    return new Ceiling(
        Math.min(cpus, other.cpus),
        Math.min(memoryBytes, other.memoryBytes),
        Math.min(tasks, other.tasks));
  }

  /** What is left after a reserve for the host and for Cubby's own processes. */
  Ceiling lessReserve() {
    long reserve = Math.min(memoryBytes / 2, Math.max(LEAST_RESERVE_BYTES, memoryBytes / 10));
    return new Ceiling(cpus, memoryBytes - reserve, tasks - tasks / 4);
  }
}
