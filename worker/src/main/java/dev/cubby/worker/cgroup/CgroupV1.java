package dev.cubby.worker.cgroup;

import dev.cubby.core.runtime.Consumption;
import dev.cubby.worker.linux.Kernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A cgroup on a machine with one hierarchy for each controller. */
final class CgroupV1 extends Cgroup {
  private static final String MEMORY = "memory.limit_in_bytes";
  private static final String MEMORY_AND_SWAP = "memory.memsw.limit_in_bytes";
  private static final String FREEZER = "freezer.state";
  private static final String QUOTA = "cpu.cfs_quota_us";
  private static final String PERIOD = "cpu.cfs_period_us";

  /** null, zero, full, random, urandom, tty, ptmx and the terminals. */
  private static final List<String> PLAIN_DEVICES =
      List.of("1:3", "1:5", "1:7", "1:8", "1:9", "5:0", "5:2", "136:*");

  CgroupV1(List<Hierarchy> hierarchies) {
    super(hierarchies);
  }

  @Override
  public void limitMemory(long bytes) throws IOException {
    // At no moment may the limit on memory and swap be below the one on memory.
    writeIfPresent(file(MEMORY_AND_SWAP), -1);
    writeIfPresent(file(MEMORY), bytes);
    writeIfPresent(file(MEMORY_AND_SWAP), bytes);
  }

  @Override
  public void limitCpus(double cpus) throws IOException {
    writeIfPresent(file(QUOTA), quotaMicros(cpus));
  }

  @Override
  public void setFrozen(boolean frozen) throws IOException {
    writeIfPresent(file(FREEZER), frozen ? "FROZEN" : "THAWED");
  }

  @Override
  public boolean isFrozen() throws IOException {
    return Files.exists(file(FREEZER)) && !Kernel.read(file(FREEZER)).equals("THAWED");
  }

  @Override
  Path file(String name) {
    String controller = name.substring(0, name.indexOf('.'));
    return hierarchies.stream()
        .filter(hierarchy -> hierarchy.controllers().contains(controller))
        .findFirst()
        .orElse(hierarchies.getFirst())
        .folder()
        .resolve(name);
  }

  @Override
  void createAsParent() throws IOException {
    for (Hierarchy hierarchy : hierarchies) {
      Path folder = Files.createDirectories(hierarchy.folder());
      if (hierarchy.controllers().contains("cpuset")) {
        // A new cpuset is empty, and so takes no process.
        for (String name : List.of("cpuset.cpus", "cpuset.mems")) {
          if (Kernel.read(folder.resolve(name)).isEmpty()) {
            Kernel.write(folder.resolve(name), Kernel.read(folder.resolveSibling(name)));
          }
        }
      }
    }
    Path countsChildren = file("memory.use_hierarchy");
    if (Kernel.number(countsChildren).orElse(1) == 0) {
      Kernel.write(countsChildren, 1);
    }
  }

  /** To move a thread takes no lock of the whole machine's, as to move a process does. */
  @Override
  List<Path> openEntrances() throws IOException {
    createAsParent(); // For its cpuset.
    return hierarchies.stream().map(each -> each.folder().resolve("tasks")).toList();
  }

  /** What a runtime would do that managed this cgroup. */
  void allowOnlyPlainDevices() throws IOException {
    writeIfPresent(file("devices.deny"), "a");
    for (String device : PLAIN_DEVICES) {
      writeIfPresent(file("devices.allow"), "c %s rw".formatted(device));
    }
  }

  /** Moves the calling thread alone here, which v1 allows. */
  void enter() throws IOException {
    for (Hierarchy hierarchy : hierarchies) {
      Kernel.write(hierarchy.folder().resolve("tasks"), 0);
    }
  }

  @Override
  Enforcement enforcement() {
    return new Enforcement(
        1,
        Files.exists(file(QUOTA)),
        Files.exists(file(MEMORY)),
        Files.exists(file(MEMORY_AND_SWAP)),
        Files.exists(file("pids.max")),
        Files.exists(file(FREEZER)));
  }

  @Override
  public Consumption consumption() throws IOException {
    return consumption(
        Kernel.number(file("memory.usage_in_bytes")).orElse(0)
            - Kernel.field(file("memory.stat"), "total_inactive_file"));
  }

  @Override
  public Duration cpuTime() throws IOException {
    return Duration.ofNanos(Kernel.number(file("cpuacct.usage")).orElse(0));
  }

  @Override
  Ceiling ceiling() throws IOException {
    Ceiling ceiling = Ceiling.NONE;
    for (Hierarchy hierarchy : hierarchies) {
      for (Optional<Hierarchy> at = hierarchy.above(); at.isPresent(); at = at.get().above()) {
        Path folder = at.get().folder();
        double quota = Kernel.number(folder.resolve(QUOTA)).orElse(Integer.MAX_VALUE);
        ceiling =
            ceiling.min(
                new Ceiling(
                    quota / Kernel.number(folder.resolve(PERIOD)).orElse(1),
                    Kernel.number(folder.resolve(MEMORY)).orElse(Long.MAX_VALUE),
                    Kernel.number(folder.resolve("pids.max")).orElse(Long.MAX_VALUE)));
      }
    }
    return ceiling;
  }
}
