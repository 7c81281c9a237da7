package dev.cubby.cli.host;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cubby's two units in systemd: the machine's for root, else the user's own. */
final class Units {
  private static final List<Role> ROLES = List.of(Role.WORKER, Role.SERVER);
  private static final Pattern GAVE_UP =
      Pattern.compile("(?m)^(ActiveState=(failed|inactive)|NRestarts=([3-9]|\\d\\d+))$");

  private final boolean system = HostFiles.isRoot();

  /** Whether they are installed for this directory. */
  boolean serve(DataDirectory directory) throws IOException {
    Path file = file(Role.WORKER);
    return Files.exists(file) && UnitText.isFor(Files.readString(file), directory.path());
  }

  boolean exist() {
    return Files.exists(file(Role.WORKER));
  }

  void requireManager() throws InterruptedException {
    Tool answer = Tool.run(command("systemctl", "show", "--property=Version"));
    if (!answer.succeeded()) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "systemd does not answer: " + answer.output(),
          (system ? "" : "Log in as yourself, not through su or sudo. ")
              + "On a machine without systemd, have its own service manager run cubby up.");
    }
  }

  /** Writes them, and starts them now and at each boot. */
  void install(Installation installation) throws IOException, InterruptedException {
    for (Role role : ROLES) {
      Files.createDirectories(requireNonNull(file(role).getParent()));
      Files.writeString(file(role), new UnitText(installation, system).of(role));
    }
    Tool.run(command("systemctl", "daemon-reload")).require();
    onBoth("enable", "--now").require();
  }

  void uninstall() throws IOException, InterruptedException {
    onBoth("disable", "--now").require();
    for (Role role : ROLES) {
      Files.deleteIfExists(file(role));
    }
    Tool.run(command("systemctl", "daemon-reload")).require();
  }

  void stop() throws IOException, InterruptedException {
    onBoth("stop").require();
  }

  boolean areFailing() throws InterruptedException {
    return GAVE_UP.matcher(onBoth("show", "--property=ActiveState,NRestarts").output()).find();
  }

  /** What the owner types to do {@code verb} to both. */
  String typed(String verb) {
    return (system ? "sudo " : "") + String.join(" ", both(verb));
  }

  /** The command that prints the log of one, or of both. */
  List<String> journal(@Nullable Role role) {
    List<String> command = command("journalctl", "--no-pager");
    (role == null ? ROLES : List.of(role))
        .forEach(each -> command.add("--unit=" + UnitText.name(each)));
    return command;
  }

  /** A user's units end with their last login, and wait for their next, unless they linger. */
  boolean endAtLogout() {
    return !system
        && Files.notExists(Path.of("/var/lib/systemd/linger", System.getProperty("user.name")));
  }

  private Tool onBoth(String... words) throws InterruptedException {
    return Tool.run(both(words));
  }

  private List<String> both(String... words) {
    List<String> command = command("systemctl", words);
    ROLES.forEach(role -> command.add(UnitText.name(role)));
    return command;
  }

  private List<String> command(String program, String... words) {
    List<String> command = new ArrayList<>(system ? List.of(program) : List.of(program, "--user"));
    command.addAll(List.of(words));
    return command;
  }

  private Path file(Role role) {
    Path folder =
        system
            ? Path.of("/etc/systemd/system")
            : Path.of(System.getProperty("user.home"), ".config/systemd/user");
    return folder.resolve(UnitText.name(role) + ".service");
  }
}
