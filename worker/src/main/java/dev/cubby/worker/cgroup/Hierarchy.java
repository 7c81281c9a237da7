package dev.cubby.worker.cgroup;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One place in one mounted cgroup hierarchy.
 *
 * @param controllers those that this v1 hierarchy holds; none for the unified hierarchy of v2
 */
record Hierarchy(Path mount, Path folder, Set<String> controllers) {
  /** Where runc looks: the machine uses v2 if the unified hierarchy is mounted exactly here. */
  static final Path TOP = Path.of("/sys/fs/cgroup");

  /**
   * Where a process is: in the unified hierarchy alone on v2, else in each v1 hierarchy.
   *
   * @param memberships the lines of its {@code /proc/PID/cgroup}
   * @param mounts the lines of its {@code /proc/PID/mountinfo}
   */
  static List<Hierarchy> of(List<String> memberships, List<String> mounts) {
    // The last mount at a path is the one that shows.
    List<Mount> visible = mounts.reversed().stream().map(Mount::parse).toList();
    Optional<Mount> unified =
        visible.stream()
            .filter(mount -> mount.point().equals(TOP))
            .findFirst()
            .filter(mount -> mount.type().equals("cgroup2"));
    List<Hierarchy> found = new ArrayList<>();
    for (String membership : memberships) {
      String[] fields = membership.split(":", 3);
      Set<String> controllers = fields[1].isEmpty() ? Set.of() : Set.of(fields[1].split(","));
      if (controllers.isEmpty() != unified.isPresent()) {
        continue;
      }
      Path own = Path.of(fields[2]);
      unified
          .map(Stream::of)
          .orElseGet(() -> visible.stream().filter(mount -> mount.holds(controllers)))
          .filter(mount -> own.startsWith(mount.root()))
          .findFirst()
          .ifPresent(
              mount -> found.add(new Hierarchy(mount.point(), mount.show(own), controllers)));
    }
    return List.copyOf(found);
  }

  Hierarchy child(String name) {
    return new Hierarchy(mount, folder.resolve(name), controllers);
  }

  /** Whether this process may make cgroups here, and move processes among them. */
  boolean isWritable() {
    return Files.isWritable(folder) && Files.isWritable(folder.resolve("cgroup.procs"));
  }

  /** The cgroup above this one, if it can be seen from here. */
  Optional<Hierarchy> above() {
    return Optional.ofNullable(folder.getParent())
        .filter(parent -> parent.startsWith(mount))
        .map(parent -> new Hierarchy(mount, parent, controllers));
  }

  private record Mount(Path root, Path point, String type, List<String> options) {
    static Mount parse(String line) {
      List<String> fields = List.of(line.split(" ", -1));
      int separator = fields.indexOf("-");
      String type = fields.get(separator + 1);
      boolean relevant = fields.get(4).startsWith(TOP.toString());
      return new Mount(
          Path.of(relevant ? fields.get(3) : "/"),
          Path.of(relevant ? fields.get(4) : "/"),
          relevant ? type : "",
          List.of(fields.get(separator + 3).split(",")));
    }

    boolean holds(Set<String> controllers) {
      return type.equals("cgroup") && options.containsAll(controllers);
    }

    Path show(Path cgroup) {
      return point.resolve(root.relativize(cgroup));
    }
  }
}
