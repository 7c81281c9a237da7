package dev.cubby.worker.cgroup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.cubby.core.id.Ids;
import dev.cubby.core.runtime.Capacity;
import dev.cubby.core.runtime.Limitation;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.linux.Namespaces;
import dev.cubby.worker.linux.Patience;
import dev.cubby.worker.linux.UserNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The one cgroup that holds all of an installation's sandboxes, and whose own limits keep them from
 * exhausting the host together. Its place is recorded, so that a process started from another
 * cgroup finds it too.
 */
public final class CgroupParent {
  private static final Duration REMOVE_DEADLINE = Duration.ofSeconds(10);
  private static final Path HYBRID_MOUNT = Hierarchy.TOP.resolve("unified");

  private final Cgroup cgroup;
  private final Ceiling share;

  private CgroupParent(Cgroup cgroup) throws IOException {
    this.cgroup = cgroup;
    this.share = Ceiling.ofMachine().min(cgroup.ceiling()).lessReserve();
  }

  /** Finds the parent, or makes it where this process runs. */
  public static CgroupParent open(Installation installation) throws IOException {
    Cgroup cgroup = recorded(installation).filter(Cgroup::exists).orElse(null);
    if (cgroup == null) {
      destroy(installation);
      cgroup =
          here("cubby-" + installation.id()).orElseGet(() -> new Ungrouped(installation.run()));
      Path draft = recordFile(installation).resolveSibling("cgroup.json.new");
      Files.write(draft, Json.MAPPER.writeValueAsBytes(cgroup.hierarchies));
      Files.move(draft, recordFile(installation), ATOMIC_MOVE);
    }
    cgroup.createAsParent();
    CgroupParent parent = new CgroupParent(cgroup);
    cgroup.limitMemory(parent.share.memoryBytes());
    cgroup.limitTasks(parent.share.tasks());
    return parent;
  }

  /** Ends every process under the parent and removes it. Does nothing if there is none. */
  public static void destroy(Installation installation) throws IOException {
    Optional<Cgroup> parent = recorded(installation);
    if (parent.isPresent()) {
      for (String name : parent.get().children()) {
        parent.get().child(name).destroy();
      }
      remove(parent.get());
      Files.delete(recordFile(installation));
    }
  }

  /** Whether one of its children is; false if there is none. */
  public static boolean isFrozen(Installation installation, String name) throws IOException {
    Cgroup child = recorded(installation).map(parent -> parent.child(name)).orElse(null);
    return child != null && child.exists() && child.isFrozen();
  }

  /** What a parent made by this process could enforce, found by making one for a moment. */
  public static Enforcement enforcement() throws IOException {
    Cgroup trial = here("cubby-trial-" + Ids.randomText(8)).orElse(null);
    if (trial == null) {
      return Enforcement.NONE;
    }
    try {
      trial.createAsParent();
      return trial.enforcement();
    } finally {
      remove(trial);
    }
  }

  /** What its sandboxes lack. */
  public Set<Limitation> limitations() {
    return cgroup.enforcement().limitations();
  }

  /** Whether an ordinary user can make a parent from where this process runs. */
  public static boolean isDelegated() throws IOException {
    return place(own(), "any", Hierarchy::isWritable).isPresent();
  }

  public Capacity capacity() {
    return new Capacity((int) Math.ceil(share.cpus()), share.memoryBytes());
  }

  /** The most that a child may be given: v1 refuses a quota above an ancestor's. */
  public double maxCpus() {
    return share.cpus();
  }

  public Cgroup child(String name) {
    return cgroup.child(name);
  }

  public Set<String> children() throws IOException {
    return cgroup.children();
  }

  /**
   * Prepares a throwaway thread to run crun, if that must be put into {@link #child} by hand: it
   * takes one path for all hierarchies, and on v1 they differ.
   */
  public boolean preparedByHand(String name, Namespaces own) throws IOException {
    if (!(child(name) instanceof CgroupV1 split)) {
      return false;
    }
    split.allowOnlyPlainDevices();
    hideUnified(own);
    return true;
  }

  /**
   * Prepares a throwaway thread to run a runtime, and returns the {@code cgroupsPath} with which
   * that then finds {@link #child}. Only with an empty one does runc pass over the hierarchies that
   * are not delegated.
   */
  public String pathForRuntime(String name, Namespaces own) throws IOException {
    return switch (cgroup) {
      case CgroupV2 unified -> unified.pathInHierarchy() + "/" + name;
      case Ungrouped _ -> {
        hideUnified(own);
        yield "";
      }
      case CgroupV1 split -> {
        // The parent's path differs between hierarchies, so only a relative one can name it, and
        // runc takes that from where it runs. It takes the container's name where it has none.
        split.enter();
        hideUnified(own);
        yield UserNamespace.isNested() ? "" : name;
      }
    };
  }

  /**
   * The place for a parent, given where a process runs. On v1 that is below it. On v2 a cgroup with
   * processes cannot have limited children, so it is beside it, except at the top of what is {@code
   * usable}.
   */
  static Optional<Cgroup> place(List<Hierarchy> own, String name, Predicate<Hierarchy> usable) {
    Stream<Hierarchy> places =
        own.stream()
            .map(at -> at.controllers().isEmpty() ? at.above().filter(usable).orElse(at) : at);
    return Optional.of(places.filter(usable).map(at -> at.child(name)).toList())
        .filter(hierarchies -> !hierarchies.isEmpty())
        .map(Cgroup::at);
  }

  /** Empty only without root, where no cgroup is delegated. */
  private static Optional<Cgroup> here(String name) throws IOException {
    if (UserNamespace.isNested()) {
      return place(own(), name, Hierarchy::isWritable);
    }
    return Optional.of(
        place(own(), name, _ -> true)
            .orElseThrow(
                () -> new IOException("No cgroup hierarchy is mounted at " + Hierarchy.TOP)));
  }

  private static List<Hierarchy> own() throws IOException {
    return Hierarchy.of(lines("/proc/self/cgroup"), lines("/proc/self/mountinfo"));
  }

  /**
   * A thread cannot move alone in the unified hierarchy of a hybrid machine, which has no
   * controller that we use. Without root, a mount can only be covered.
   */
  private static void hideUnified(Namespaces own) throws IOException {
    if (!Files.exists(HYBRID_MOUNT.resolve("cgroup.procs"))) {
      return;
    }
    if (UserNamespace.isNested()) {
      own.mountTmpfs(HYBRID_MOUNT);
    } else {
      own.unmount(HYBRID_MOUNT);
    }
  }

  /** Tolerates any bytes, as mount points are not always text. */
  private static List<String> lines(String file) throws IOException {
    return new String(Files.readAllBytes(Path.of(file)), UTF_8).lines().toList();
  }

  private static Optional<Cgroup> recorded(Installation installation) throws IOException {
    Path file = recordFile(installation);
    if (Files.notExists(file)) {
      return Optional.empty();
    }
    List<Hierarchy> places =
        List.of(Json.MAPPER.readValue(Files.readAllBytes(file), Hierarchy[].class));
    return Optional.of(places.isEmpty() ? new Ungrouped(installation.run()) : Cgroup.at(places));
  }

  private static Path recordFile(Installation installation) {
    return installation.run().resolve("cgroup.json");
  }

  /**
   * Waits rather than kills: what is in the parent itself is a thread of a worker, about to end.
   */
  private static void remove(Cgroup parent) throws IOException {
    if (!Patience.retry(REMOVE_DEADLINE, parent::tryRemove)) {
      throw new IOException("Could not remove the cgroup " + parent);
    }
  }
}
