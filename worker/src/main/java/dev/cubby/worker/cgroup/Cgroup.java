package dev.cubby.worker.cgroup;

import dev.cubby.core.runtime.Consumption;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.Patience;
import dev.cubby.worker.linux.PinnedProcess;
import dev.cubby.worker.linux.Program;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One cgroup, across all hierarchies. A limit whose controller is missing is not set; {@link
 * CgroupParent#enforcement} tells which those are.
 */
public abstract sealed class Cgroup permits CgroupV1, CgroupV2, Ungrouped {
  static final long PERIOD_MICROS = 100_000;

  private static final Duration EXIT_DEADLINE = Duration.ofSeconds(60);

  private static final String ENTER_AND_RUN =
      "while [ \"$1\" != -- ]; do echo 0 >\"$1\"; shift; done; shift; exec \"$@\"";

  final List<Hierarchy> hierarchies;

  Cgroup(List<Hierarchy> hierarchies) {
    this.hierarchies = hierarchies;
  }

  static Cgroup at(List<Hierarchy> hierarchies) {
    return hierarchies.getFirst().controllers().isEmpty()
        ? new CgroupV2(hierarchies.getFirst())
        : new CgroupV1(hierarchies);
  }

  public final void create() throws IOException {
    for (Hierarchy hierarchy : hierarchies) {
      Files.createDirectory(hierarchy.folder());
    }
  }

  /** Limits memory, and forbids swap so that nothing escapes there. */
  public abstract void limitMemory(long bytes) throws IOException;

  public abstract void limitCpus(double cpus) throws IOException;

  /** Stops its processes where they are, or lets them go on. They cannot tell. */
  public abstract void setFrozen(boolean frozen) throws IOException;

  public abstract boolean isFrozen() throws IOException;

  /** Limits processes and threads together. */
  public final void limitTasks(long tasks) throws IOException {
    writeIfPresent(file("pids.max"), tasks);
  }

  /** Memory leaves out the file cache that the kernel would drop first. */
  public abstract Consumption consumption() throws IOException;

  /** Cheaper than {@link #consumption}, for which the kernel sums up the memory. */
  public abstract Duration cpuTime() throws IOException;

  /** Makes it fit to be entered, and returns the arguments of an sh that runs a program in it. */
  public final List<String> scriptToRun(Program program, List<String> arguments)
      throws IOException {
    List<String> script = new ArrayList<>(List.of("-ec", ENTER_AND_RUN, "sh"));
    openEntrances().forEach(file -> script.add(file.toString()));
    script.addAll(List.of("--", program.path().toString()));
    script.addAll(arguments);
    return script;
  }

  /** The files through which a process of one thread enters. */
  List<Path> openEntrances() throws IOException {
    return hierarchies.stream().map(each -> each.folder().resolve("cgroup.procs")).toList();
  }

  /** The ids of its processes; none if it is missing. */
  public Set<Integer> members() throws IOException {
    Set<Integer> members = new HashSet<>();
    for (Hierarchy hierarchy : hierarchies) {
      try {
        Files.readAllLines(hierarchy.folder().resolve("cgroup.procs"))
            .forEach(line -> members.add(Integer.valueOf(line)));
      } catch (NoSuchFileException e) {
        // A start that failed half-way made it in only some hierarchies.
      }
    }
    return members;
  }

  /** Holds one of its processes; empty if that id is gone or is now another's. */
  public final Optional<PinnedProcess> pin(int pid) throws IOException {
    Optional<PinnedProcess> process = PinnedProcess.of(pid);
    if (process.isPresent() && !members().contains(pid)) {
      process.get().close();
      return Optional.empty();
    }
    return process;
  }

  /** Ends its processes and removes it. Does nothing if it is missing. */
  public final void destroy() throws IOException {
    if (!Patience.retry(EXIT_DEADLINE, () -> tryRemove() || killMembersAndTryRemove())) {
      throw new IOException("The processes in %s do not end".formatted(this));
    }
  }

  /** False while it has a process or a child. */
  boolean tryRemove() throws IOException {
    for (Hierarchy hierarchy : hierarchies) {
      try {
        Files.deleteIfExists(hierarchy.folder());
      } catch (FileSystemException e) {
        return false;
      }
    }
    return true;
  }

  boolean exists() {
    return hierarchies.stream().allMatch(hierarchy -> Files.exists(hierarchy.folder()));
  }

  Set<String> children() throws IOException {
    Set<String> children = new HashSet<>();
    for (Hierarchy hierarchy : hierarchies) {
      Folders.names(hierarchy.folder()).stream()
          .filter(name -> Files.isDirectory(hierarchy.folder().resolve(name)))
          .forEach(children::add);
    }
    return children;
  }

  Cgroup child(String name) {
    return at(hierarchies.stream().map(hierarchy -> hierarchy.child(name)).toList());
  }

  /** A controller's file, such as {@code pids.max}; it may not exist. */
  abstract Path file(String name);

  /** Makes this cgroup, fit to have limited children. Safe to repeat. */
  abstract void createAsParent() throws IOException;

  abstract Enforcement enforcement();

  final Consumption consumption(long workingSetBytes) throws IOException {
    return new Consumption(
        Math.max(0, workingSetBytes),
        cpuTime().toMillis(),
        (int) Kernel.number(file("pids.current")).orElse(0));
  }

  /** The tightest limits of the cgroups above this one. */
  abstract Ceiling ceiling() throws IOException;

  static void writeIfPresent(Path file, Object value) throws IOException {
    if (Files.exists(file)) {
      Kernel.write(file, value);
    }
  }

  static long quotaMicros(double cpus) {
    return (long) (cpus * PERIOD_MICROS);
  }

  private boolean killMembersAndTryRemove() throws IOException {
    for (int pid : members()) {
      try (PinnedProcess process = pin(pid).orElse(null)) {
        if (process != null) {
          process.kill();
        }
      }
    }
    setFrozen(false); // On v1, a frozen process cannot even die.
    return tryRemove();
  }

  @Override
  public String toString() {
    return hierarchies.getFirst().folder().toString();
  }
}
