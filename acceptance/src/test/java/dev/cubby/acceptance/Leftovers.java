package dev.cubby.acceptance;

import dev.cubby.core.settings.Installation;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds what an installation still has on this machine, without asking Cubby. */
final class Leftovers {
  private Leftovers() {}

  static List<String> of(Installation installation) {
    return Stream.of(
            processes(installation),
            mounts(installation),
            loopDevices(installation),
            cgroups(new File("/sys/fs/cgroup"), installation.id()),
            Stream.of(installation.run()).filter(Files::exists).map(run -> "folder " + run))
        .flatMap(Function.identity())
        .toList();
  }

  private static Stream<String> processes(Installation installation) {
    String table =
        Outcome.of("ps", "-eww", "-o", "uid:12=,stat=,pid=,cgroup:2000=,args=")
            .succeeded()
            .stdout();
    return table
        .lines()
        .map(line -> line.strip().replaceAll(" +", " "))
        .filter(line -> isLiveProcessOf(installation, line))
        .map(line -> "process " + line);
  }

  private static boolean isLiveProcessOf(Installation installation, String line) {
    String[] columns = line.split(" +", 3);
    long uid = Long.parseLong(columns[0]);
    // Without root, the ids are those of all its user's installations, and its cgroups tell.
    boolean hasItsUid =
        installation.firstHostId() > 1
            && uid >= installation.firstHostId()
            && uid <= installation.serverId();
    return !columns[1].startsWith("Z") && (hasItsUid || mentions(installation, line));
  }

  private static Stream<String> mounts(Installation installation) {
    return Outcome.text(Path.of("/proc/self/mountinfo"))
        .lines()
        .filter(line -> mentions(installation, line.replace("\\040", " ")))
        .map(line -> "mount " + line);
  }

  private static Stream<String> loopDevices(Installation installation) {
    return Outcome.of("losetup", "--list", "--output", "NAME,BACK-FILE")
        .succeeded()
        .stdout()
        .lines()
        .filter(line -> mentions(installation, line))
        .map(line -> "loop device " + line);
  }

  /** Walks with {@link File}, which tolerates other cgroups vanishing meanwhile. */
  private static Stream<String> cgroups(File parent, String id) {
    if (parent.getName().contains(id)) {
      return Stream.of("cgroup " + parent);
    }
    File[] children =
        parent.listFiles(child -> Files.isDirectory(child.toPath(), LinkOption.NOFOLLOW_LINKS));
    return children == null ? Stream.of() : Stream.of(children).flatMap(c -> cgroups(c, id));
  }

  private static boolean mentions(Installation installation, String text) {
    return text.contains(installation.id()) || text.contains(installation.data().toString());
  }
}
