package dev.cubby.worker.cgroup;

import dev.cubby.core.runtime.Consumption;
import dev.cubby.worker.linux.Kernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cgroup in the unified hierarchy. */
final class CgroupV2 extends Cgroup {
  private static final Logger LOG = LoggerFactory.getLogger(CgroupV2.class);
  private static final List<String> CONTROLLERS = List.of("cpu", "memory", "pids");

  private final Hierarchy place;

  CgroupV2(Hierarchy place) {
    super(List.of(place));
    this.place = place;
  }

  @Override
  public void limitMemory(long bytes) throws IOException {
    writeIfPresent(file("memory.max"), bytes);
    writeIfPresent(file("memory.swap.max"), 0);
  }

  @Override
  public void limitCpus(double cpus) throws IOException {
    writeIfPresent(file("cpu.max"), quotaMicros(cpus) + " " + PERIOD_MICROS);
  }

  @Override
  public void setFrozen(boolean frozen) throws IOException {
    writeIfPresent(file("cgroup.freeze"), frozen ? 1 : 0);
  }

  @Override
  public boolean isFrozen() throws IOException {
    return Kernel.number(file("cgroup.freeze")).orElse(0) == 1;
  }

  @Override
  Path file(String name) {
    return place.folder().resolve(name);
  }

  @Override
  void createAsParent() throws IOException {
    Hierarchy above = place.above().orElseThrow();
    if (above.above().filter(Hierarchy::isWritable).isEmpty()) {
      makeRoomAtTheTop(above.folder());
    }
    Files.createDirectories(place.folder());
    for (String controller : CONTROLLERS) {
      try {
        handDown(controller, place);
      } catch (IOException e) {
        LOG.warn("The {} controller is not available in {}: {}", controller, this, e.getMessage());
      }
    }
  }

  /** The path by which a runtime knows this cgroup. */
  String pathInHierarchy() {
    return "/" + place.mount().relativize(place.folder());
  }

  @Override
  Enforcement enforcement() {
    return new Enforcement(
        2,
        Files.exists(file("cpu.max")),
        Files.exists(file("memory.max")),
        Files.exists(file("memory.swap.max")),
        Files.exists(file("pids.max")),
        Files.exists(file("cgroup.freeze")));
  }

  @Override
  public Consumption consumption() throws IOException {
    return consumption(
        Kernel.number(file("memory.current")).orElse(0)
            - Kernel.field(file("memory.stat"), "inactive_file"));
  }

  @Override
  public Duration cpuTime() throws IOException {
    return Duration.of(Kernel.field(file("cpu.stat"), "usage_usec"), ChronoUnit.MICROS);
  }

  @Override
  Ceiling ceiling() throws IOException {
    Ceiling ceiling = Ceiling.NONE;
    for (Optional<Hierarchy> at = place.above(); at.isPresent(); at = at.get().above()) {
      Path folder = at.get().folder();
      ceiling =
          ceiling.min(
              new Ceiling(
                  cpus(folder.resolve("cpu.max")),
                  Kernel.number(folder.resolve("memory.max")).orElse(Long.MAX_VALUE),
                  Kernel.number(folder.resolve("pids.max")).orElse(Long.MAX_VALUE)));
    }
    return ceiling;
  }

  private static double cpus(Path limit) throws IOException {
    String[] quotaAndPeriod = (Files.exists(limit) ? Kernel.read(limit) : "max").split(" ", 2);
    return quotaAndPeriod[0].equals("max")
        ? Double.MAX_VALUE
        : Double.parseDouble(quotaAndPeriod[0]) / Double.parseDouble(quotaAndPeriod[1]);
  }

  /** Offers a controller to a cgroup's children, which each cgroup above must do first. */
  private static void handDown(String controller, Hierarchy to) throws IOException {
    Path offered = to.folder().resolve("cgroup.subtree_control");
    if (!List.of(Kernel.read(offered).split(" ")).contains(controller)) {
      if (to.above().isPresent()) {
        handDown(controller, to.above().get());
      }
      Kernel.write(offered, "+" + controller);
    }
  }

  /**
   * Only the machine's root cgroup, known by its lack of a type, may hold processes and also offer
   * controllers. The top of a container's own view, or of what is delegated, is not that root, so
   * its processes move down.
   */
  private static void makeRoomAtTheTop(Path top) throws IOException {
    List<String> pids = Files.readAllLines(top.resolve("cgroup.procs"));
    if (Files.exists(top.resolve("cgroup.type")) && !pids.isEmpty()) {
      Path leaf = Files.createDirectories(top.resolve("init"));
      for (String pid : pids) {
        try {
          Kernel.write(leaf.resolve("cgroup.procs"), pid);
        } catch (IOException e) {
          LOG.debug("Process {} stayed, or had ended", pid, e);
        }
      }
    }
  }
}
