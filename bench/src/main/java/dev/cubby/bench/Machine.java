package dev.cubby.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What the kernel says about this machine as a whole. */
final class Machine {
  private static final Duration WINDOW = Duration.ofMillis(200);
  private static final int MAX_WINDOWS = 10;
  private static final double QUIET_BUSY_SHARE = 0.1;

  /** Memory that is not page cache. MemAvailable would be too noisy. */
  static final List<String> MEMORY_FIELDS =
      List.of("AnonPages", "Slab", "KernelStack", "PageTables", "Percpu", "Shmem");

  private record Ticks(long all, long idle) {}

  private int waits;
  private int waitsInVain;

  /** Lets what an earlier sample set off end, such as a clean-up or the pool's refill. */
  void awaitQuiet() throws IOException, InterruptedException {
    waits++;
    for (int window = 0; window < MAX_WINDOWS; window++) {
      Ticks before = ticks();
      Thread.sleep(WINDOW);
      Ticks after = ticks();
      if (after.idle() - before.idle() >= (1 - QUIET_BUSY_SHARE) * (after.all() - before.all())) {
        return;
      }
    }
    waitsInVain++;
  }

  /**
   * A virtual machine may give free pages back to its host, and writing to those is ten times
   * slower. The pages that this frees are the next to be used.
   */
  static void touchFreeMemory(long bytes) {
    try (Arena arena = Arena.ofConfined()) {
      arena.allocate(bytes).fill((byte) 1);
    }
  }

  String quietness() {
    return "it stayed busy for %d s in %d of %d such waits"
        .formatted(WINDOW.multipliedBy(MAX_WINDOWS).toSeconds(), waitsInVain, waits);
  }

  static String describe() throws IOException {
    return "%d cores (%s), %d GiB, Linux %s, Java %s"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            fields(Path.of("/proc/cpuinfo"))
                .getOrDefault("model name", System.getProperty("os.arch")),
            Math.round(bytes(Path.of("/proc/meminfo"), List.of("MemTotal")) / 0x1p30),
            System.getProperty("os.version"),
            Runtime.version().feature());
  }

  static long usedBytes() throws IOException {
    return bytes(Path.of("/proc/meminfo"), MEMORY_FIELDS);
  }

  static long anonymousBytes(List<ProcessHandle> processes) throws IOException {
    long sum = 0;
    for (ProcessHandle process : processes) {
      sum += bytes(Path.of("/proc/" + process.pid() + "/status"), List.of("RssAnon"));
    }
    return sum;
  }

  private static long bytes(Path file, List<String> names) throws IOException {
    Map<String, String> fields = fields(file);
    return 1024
        * names.stream()
            .mapToLong(
                name -> Long.parseLong(requireNonNull(fields.get(name), name).replace(" kB", "")))
            .sum();
  }

  private static Map<String, String> fields(Path file) throws IOException {
    return Files.readAllLines(file).stream()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2)
        .collect(
            Collectors.toMap(
                parts -> parts[0].strip(), parts -> parts[1].strip(), (first, _) -> first));
  }

  private static Ticks ticks() throws IOException {
    // user, nice, system, idle, iowait, irq, softirq
    long[] ticks =
        Pattern.compile(" +")
            .splitAsStream(Files.readAllLines(Path.of("/proc/stat")).getFirst())
            .skip(1)
            .limit(7)
            .mapToLong(Long::parseLong)
            .toArray();
    return new Ticks(Arrays.stream(ticks).sum(), ticks[3]);
  }
}
