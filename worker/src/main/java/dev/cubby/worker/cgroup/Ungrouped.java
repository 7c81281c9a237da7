package dev.cubby.worker.cgroup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.runtime.Consumption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Stands in for a cgroup where none can be made, and limits nothing. A container's processes are
 * then those of its network namespace, which none can leave. That is known by the guest's socket,
 * {@code NAME.sock}, which is made in it before anything runs there.
 */
final class Ungrouped extends Cgroup {
  private static final long MILLIS_PER_TICK = 10;

  private final Path run;
  private final String name;

  /** The parent of the containers whose sockets are below {@code run}. */
  Ungrouped(Path run) {
    this(run, "");
  }

  private Ungrouped(Path run, String name) {
    super(List.of());
    this.run = run;
    this.name = name;
  }

  @Override
  public void limitMemory(long bytes) {}

  @Override
  public void limitCpus(double cpus) {}

  @Override
  public void setFrozen(boolean frozen) throws IOException {
    if (frozen) {
      throw new IOException("Only a cgroup can be frozen");
    }
  }

  @Override
  public boolean isFrozen() {
    return false;
  }

  @Override
  public Set<Integer> members() {
    return containers().getOrDefault(name, Set.of());
  }

  @Override
  Set<String> children() {
    return containers().keySet();
  }

  @Override
  Cgroup child(String child) {
    return new Ungrouped(run, child);
  }

  @Override
  boolean exists() {
    return !children().isEmpty();
  }

  @Override
  boolean tryRemove() {
    return members().isEmpty();
  }

  @Override
  Path file(String file) {
    return run.resolve("no-cgroup").resolve(file);
  }

  @Override
  void createAsParent() {}

  @Override
  Enforcement enforcement() {
    return Enforcement.NONE;
  }

  @Override
  public Duration cpuTime() {
    return Duration.ofMillis(consumption().cpuMillis());
  }

  @Override
  public Consumption consumption() {
    long kibibytes = 0;
    long ticks = 0;
    long tasks = 0;
    for (int pid : members()) {
      // Fields 14 to 17 of proc_pid_stat(5) are its times and its ended children's, and 20 its
      // threads.
      String[] stat = text(pid, "stat").replaceFirst("(?s).*\\) ", "").split(" ", -1);
      if (stat.length > 17) {
        ticks += Arrays.stream(stat, 11, 15).mapToLong(Long::parseLong).sum();
        tasks += Long.parseLong(stat[17]);
      }
      kibibytes +=
          Pattern.compile("\nRss(?:Anon|Shmem):\\s+(\\d+)")
              .matcher(text(pid, "status"))
              .results()
              .mapToLong(line -> Long.parseLong(line.group(1)))
              .sum();
    }
    return new Consumption(kibibytes << 10, ticks * MILLIS_PER_TICK, (int) tasks);
  }

  @Override
  Ceiling ceiling() {
    return Ceiling.NONE;
  }

  @Override
  public String toString() {
    return "the container " + name;
  }

  /** The processes of each container, by its name. */
  private Map<String, Set<Integer>> containers() {
    Map<String, Set<Integer>> networks =
        ProcessHandle.allProcesses()
            .map(process -> (int) process.pid())
            .collect(Collectors.groupingBy(Ungrouped::network, Collectors.toSet()));
    networks.remove("");
    networks.remove(network((int) ProcessHandle.current().pid()));
    Pattern socket =
        Pattern.compile("(?m) %s/\\w+/(\\w+)\\.sock$".formatted(Pattern.quote(run.toString())));
    Map<String, Set<Integer>> containers = new HashMap<>();
    for (Set<Integer> processes : networks.values()) {
      processes.stream()
          .map(pid -> text(pid, "net/unix"))
          .filter(sockets -> !sockets.isEmpty())
          .limit(1)
          .flatMap(sockets -> socket.matcher(sockets).results())
          .forEach(found -> containers.put(found.group(1), processes));
    }
    return containers;
  }

  /** Empty for a process that has ended, or is another user's. */
  private static String network(int pid) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/%d/ns/net".formatted(pid))).toString();
    } catch (IOException _) {
      return "";
    }
  }

  private static String text(int pid, String file) {
    try {
      return Files.readString(Path.of("/proc/" + pid, file), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }
}
