package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.worker.cgroup.CgroupParent;
import dev.cubby.worker.linux.Successor;
import dev.cubby.worker.linux.UserNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lets an ordinary user run a command that needs root. Their process runs the same command again as
 * the root of the installation's {@link LastingNamespace}, which has no rights that they lack.
 */
final class Rootless {
  /**
   * The server and the sandboxes have other ids than the user, and so cannot enter the user's home.
   * This is where they find the run folder, in mounts that are the installation's own.
   */
  static final Path MOUNTS = Path.of("/run/lock");

  private static final String PROPERTY = "cubby.rootless";

  /** A login's own cgroup is root's. This moves a program to those that systemd gives its user. */
  private static final List<String> IN_DELEGATED_CGROUP =
      List.of(
          "systemd-run", "--user", "--scope", "--quiet", "--collect", "--property=Delegate=yes");

  private Rootless() {}

  /** The ids of the namespace that this process has entered, if it has. */
  static Optional<SubordinateIds> ids() {
    return Optional.ofNullable(System.getProperty(PROPERTY))
        .map(text -> text.split(":", 2))
        .map(ids -> new SubordinateIds(Long.parseLong(ids[0]), Long.parseLong(ids[1])));
  }

  /**
   * Returns only in a process that is the installation's root, and replaces any other.
   *
   * @throws CubbyException if this user cannot be that
   */
  static void becomeRoot(DataDirectory directory) throws IOException, InterruptedException {
    if (ids().isPresent()) {
      return;
    }
    directory.requireOwner();
    if (HostFiles.isRoot()) {
      return;
    }
    SubordinateIds.Tables tables = SubordinateIds.Tables.ofThisUser();
    SubordinateIds ids = directory.subordinateIds().map(tables::confirm).orElseGet(tables::pick);
    List<String> command = new ArrayList<>();
    if (!CgroupParent.isDelegated() && canDelegate()) {
      command.addAll(IN_DELEGATED_CGROUP);
    }
    try (UserNamespace namespace = LastingNamespace.open(directory.ownRunFolder(), ids)) {
      // After `sudo -u`, these would name someone who has no id in the namespace.
      command.addAll(List.of("env", "-u", "SUDO_UID", "-u", "SUDO_GID"));
      command.addAll(
          List.of("nsenter", "--preserve-credentials", "--user=" + namespace.bequeath()));
      command.addAll(List.of("unshare", "--mount", "--propagation=slave"));
      command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
      command.add("-D%s=%d:%d".formatted(PROPERTY, ids.firstUid(), ids.firstGid()));
      command.add("-Duser.home=" + System.getProperty("user.home"));
      command.add("-Duser.name=" + System.getProperty("user.name"));
      throw Successor.becomeWithOwnArguments(command);
    }
  }

  /** Makes {@link Installation#run} lead to the files that last from one command to the next. */
  static void mountRunFolder(DataDirectory directory, Installation installation)
      throws IOException, InterruptedException {
    if (ids().isPresent()) {
      HostFiles.directory(directory.ownRunFolder(), HostFiles.Owner.ROOT, 0755);
      Tool.run("mount", "-t", "tmpfs", "-o", "mode=0755,size=1m", "tmpfs", MOUNTS.toString())
          .require();
      Files.createDirectory(installation.run());
      Tool.run(
              "mount", "--bind", directory.ownRunFolder().toString(), installation.run().toString())
          .require();
    }
  }

  private static boolean canDelegate() throws InterruptedException {
    return Files.exists(Path.of("/sys/fs/cgroup/cgroup.controllers"))
        && Tool.run(Stream.concat(IN_DELEGATED_CGROUP.stream(), Stream.of("true")).toList())
            .succeeded();
  }
}
