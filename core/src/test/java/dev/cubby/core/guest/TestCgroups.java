package dev.cubby.core.guest;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Cgroups that hold one test sandbox to one CPU and a little memory and few processes. */
final class TestCgroups implements AutoCloseable {
  static final int MAX_PROCESSES = 256;
  private static final long MEMORY_BYTES = 256 << 20;
  private static final Path ROOT = Path.of("/sys/fs/cgroup");

  /** Each cgroup, and where a sandbox would see it. */
  private final Map<Path, Path> mountPoints = new LinkedHashMap<>();

  void create(String name) throws IOException {
    if (Files.exists(ROOT.resolve("cgroup.controllers"))) {
      Path parent = own("", ROOT);
      // A v2 cgroup that holds processes cannot have limited children.
      while (!Files.readString(parent.resolve("cgroup.subtree_control")).contains("memory")) {
        parent = parent.getParent();
      }
      Path cgroup = make(parent.resolve(name), ROOT);
      set(cgroup, "memory.max", MEMORY_BYTES);
      set(cgroup, "pids.max", MAX_PROCESSES);
      setIfPresent(cgroup, "memory.swap.max", 0);
      setIfPresent(cgroup, "cpu.max", 100_000);
    } else {
      Path memory = makeV1("memory", name);
      set(memory, "memory.limit_in_bytes", MEMORY_BYTES);
      set(memory, "memory.swappiness", 0);
      set(makeV1("pids", name), "pids.max", MAX_PROCESSES);
      set(makeV1("cpu", name), "cpu.cfs_quota_us", 100_000);
    }
  }

  Map<Path, Path> mountPoints() {
    return mountPoints;
  }

  void add(long pid) throws IOException {
    for (Path cgroup : mountPoints.keySet()) {
      set(cgroup, "cgroup.procs", pid);
    }
  }

  @Override
  public void close() {
    for (Path cgroup : mountPoints.keySet()) {
      await().pollDelay(Duration.ZERO).ignoreExceptions().until(() -> Files.deleteIfExists(cgroup));
    }
  }

  private Path makeV1(String controller, String name) throws IOException {
    Path hierarchy = ROOT.resolve(controller);
    return make(own(controller, hierarchy).resolve(name), hierarchy);
  }

  private Path make(Path cgroup, Path mountPoint) throws IOException {
    mountPoints.put(Files.createDirectory(cgroup), mountPoint);
    return cgroup;
  }

  private static Path own(String controller, Path hierarchy) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/cgroup")).stream()
        .map(line -> line.split(":", 3))
        .filter(fields -> List.of(fields[1].split(",")).contains(controller))
        .map(fields -> hierarchy.resolve(fields[2].substring(1)))
        .findFirst()
        .orElseThrow();
  }

  private static void set(Path cgroup, String file, long value) throws IOException {
    Files.writeString(cgroup.resolve(file), Long.toString(value));
  }

  private static void setIfPresent(Path cgroup, String file, long value) throws IOException {
    if (Files.exists(cgroup.resolve(file))) {
      set(cgroup, file, value);
    }
  }
}
