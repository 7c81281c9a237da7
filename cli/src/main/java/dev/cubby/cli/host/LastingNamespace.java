package dev.cubby.cli.host;

import com.sun.security.auth.module.UnixSystem;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Kernel;
import dev.cubby.worker.linux.UserNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The user namespace of an installation without root. Only its root can stop the sandboxes in it,
 * so each command finds it again through whatever still runs there. It ends with the last of those.
 */
final class LastingNamespace {
  private static final String RECORD = "namespace";

  private LastingNamespace() {}

  /** From inside it, by the holder of the {@link Claim}. Does nothing for root. */
  static void record(Path run) throws IOException {
    if (Rootless.ids().isEmpty()) {
      return;
    }
    try (UserNamespace own = UserNamespace.of(ProcessHandle.current())) {
      HostFiles.write(run.resolve(RECORD), own.name(), HostFiles.Owner.ROOT, 0644);
    }
  }

  /** From outside: the recorded one, or a new one if that has ended. */
  static UserNamespace open(Path run, SubordinateIds ids) throws IOException, InterruptedException {
    UnixSystem self = new UnixSystem();
    List<String> uids = SubordinateIds.map(self.getUid(), ids.firstUid());
    if (Files.exists(run.resolve(RECORD))) {
      String name = Kernel.read(run.resolve(RECORD));
      for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
        // Names are reused, so only a namespace with these ids counts.
        List<String> map = UserNamespace.idMap(process);
        UserNamespace found =
            map.equals(uids) || map.equals(ids.mapOfSandbox())
                ? named(name, process, !map.equals(uids))
                : null;
        if (found != null) {
          return found;
        }
      }
    }
    return create(uids, SubordinateIds.map(self.getGid(), ids.firstGid()));
  }

  private static @Nullable UserNamespace named(String name, ProcessHandle process, boolean above) {
    try (UserNamespace own = UserNamespace.of(process)) {
      UserNamespace candidate = above ? own.parent() : UserNamespace.of(process);
      if (candidate.name().equals(name)) {
        return candidate;
      }
      candidate.close();
    } catch (IOException _) {
      // It has ended meanwhile.
    }
    return null;
  }

  private static UserNamespace create(List<String> uids, List<String> gids)
      throws IOException, InterruptedException {
    // AppArmor lets a namespace be made, and then refuses whatever needs its root's rights.
    Tool trial = Tool.run("unshare", "--user", "--map-root-user", "--mount", "true");
    if (!trial.succeeded()) {
      throw Restrictions.explain(Path.of("/proc/sys"), trial.output());
    }
    Process founder = new ProcessBuilder("unshare", "--user", "sh", "-c", "echo; read _").start();
    try {
      founder.inputReader().readLine();
      map("newuidmap", founder, uids);
      map("newgidmap", founder, gids);
      return UserNamespace.of(founder.toHandle());
    } finally {
      founder.destroyForcibly().waitFor();
    }
  }

  private static void map(String program, Process founder, List<String> lines)
      throws InterruptedException {
    Tool mapping =
        Tool.run("%s %d %s".formatted(program, founder.pid(), String.join(" ", lines)).split(" "));
    if (!mapping.succeeded()) {
      throw new CubbyException(
          ErrorCode.FORBIDDEN,
          "Your subordinate ids could not be mapped: %s.".formatted(mapping.output()),
          "Install the package uidmap, and log in as yourself, with your usual group. Or run Cubby"
              + " with sudo.");
    }
  }
}
