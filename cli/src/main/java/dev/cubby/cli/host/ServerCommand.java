package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Successor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs Cubby as services of systemd. */
@Command(
    name = "server",
    header = "Run Cubby as a service of systemd.",
    description = "With sudo the units are the machine's, and without it your own.",
    subcommands = {
      ServerCommand.Install.class,
      ServerCommand.Uninstall.class,
      ServerCommand.Logs.class,
      UnitCommand.class
    })
public final class ServerCommand {
  private ServerCommand() {}

  @Command(
      name = "install",
      header = "Write and start the units cubby-worker and cubby-server, or upgrade them.",
      description =
          "They run a copy of this program, with the settings in DIR/cubby.conf. Run this again to"
              + " upgrade; sandboxes and their commands run on.")
  static final class Install implements Callable<Integer> {
    private static final Duration POLL = Duration.ofMillis(500);

    @Mixin DataOption data = new DataOption();

    @Override
    public Integer call() throws InterruptedException {
      try {
        return install(data.directory(), new Units());
      } catch (IOException e) {
        throw HostFiles.failure("The units could not be installed", e);
      }
    }

    private static int install(DataDirectory directory, Units units)
        throws IOException, InterruptedException {
      directory.requireOwner();
      units.requireManager();
      if (HostFiles.isRoot()) {
        Jvms.requireRootsJdk();
      }
      requireNoSettingInVariables(directory);
      Setup setup = Setup.read(directory, Map.of(), Map.of());
      if (units.serve(directory)) {
        units.stop();
      } else if (units.exist()) {
        throw new CubbyException(
            ErrorCode.CONFLICT,
            "Cubby's units are installed already, for another data directory.",
            "Name that one with --data, or first run: cubby server uninstall");
      }
      // In a process of its own, since without root it leaves systemd's view of the user.
      int failure = new ProcessBuilder(Jvms.setUp(directory)).inheritIO().start().waitFor();
      if (failure != 0) {
        if (units.exist()) {
          System.err.println(
              "The units are stopped until you run this again, or: " + units.typed("start"));
        }
        return failure;
      }
      Installation installation = directory.installation().orElseThrow();
      units.install(installation);
      while (!setup.isReady()) {
        if (units.areFailing()) {
          throw new CubbyException(
              ErrorCode.UNAVAILABLE,
              "The units are installed, but do not start.",
              "See why with: cubby server logs");
        }
        Thread.sleep(POLL);
      }
      System.out.print(setup.welcome(installation));
      System.out.println("After a change to cubby.conf: " + units.typed("restart"));
      if (units.endAtLogout()) {
        System.out.println(
            "Cubby and its sandboxes end when you log out, until you run: loginctl enable-linger");
      }
      return 0;
    }

    private static void requireNoSettingInVariables(DataDirectory directory) throws IOException {
      Map<String, String> stored = directory.settingsFile().load(Map.of(), Map.of()).texts();
      List<String> lost =
          directory.settingsFile().load(System.getenv(), Map.of()).texts().entrySet().stream()
              .filter(setting -> !setting.getValue().equals(stored.get(setting.getKey())))
              .map(Map.Entry::getKey)
              .sorted()
              .toList();
      if (!lost.isEmpty()) {
        throw CubbyException.invalid(
            "Variables set %s, and a unit does not see them.".formatted(String.join(", ", lost)),
            "Put them in %s, or unset them."
                .formatted(directory.path().resolve(DataDirectory.SETTINGS)));
      }
    }
  }

  @Command(
      name = "uninstall",
      header = "Stop and remove the units.",
      description = "Sandboxes run on until cubby down, and the data directory stays.")
  static final class Uninstall implements Callable<Integer> {
    @Override
    public Integer call() throws InterruptedException {
      try {
        installed().uninstall();
      } catch (IOException e) {
        throw HostFiles.failure("The units could not be removed", e);
      }
      System.out.println("The units are removed. Sandboxes run on until: cubby down");
      return 0;
    }
  }

  @Command(name = "logs", header = "Print the units' log, from systemd's journal.")
  static final class Logs implements Callable<Integer> {
    enum Part {
      SERVER,
      WORKER
    }

    @Parameters(
        arity = "0..1",
        paramLabel = "PART",
        description = "server or worker. Default: both.")
    @Nullable Part part;

    @Option(
        names = {"-n", "--lines"},
        paramLabel = "N",
        description = "How many of the last lines. Default: 200.")
    int lines = 200;

    @Option(
        names = {"-f", "--follow"},
        description = "Go on printing new lines.")
    boolean follow;

    @Override
    public Integer call() throws IOException {
      if (lines < 0) {
        throw CubbyException.invalid("--lines cannot be negative.", "Give it 0 or more.");
      }
      List<String> command = installed().journal(part == null ? null : Role.valueOf(part.name()));
      command.add("--lines=" + lines);
      if (follow) {
        command.add("--follow");
      }
      throw Successor.become(command);
    }
  }

  private static Units installed() {
    Units units = new Units();
    if (!units.exist()) {
      throw new CubbyException(
          ErrorCode.NOT_FOUND,
          HostFiles.isRoot()
              ? "The machine has no units of Cubby's."
              : "You have no units of Cubby's.",
          HostFiles.isRoot()
              ? "Install them with cubby server install. For a user's own, leave out sudo."
              : "Install them with cubby server install. For the machine's, use sudo.");
    }
    return units;
  }
}
