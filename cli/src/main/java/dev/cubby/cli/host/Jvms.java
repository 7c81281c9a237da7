package dev.cubby.cli.host;

import dev.cubby.cli.host.HostFiles.Owner;
import dev.cubby.cli.local.Self;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import dev.cubby.worker.WorkerMain;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The command lines of the worker and the server. */
final class Jvms {
  /** The programs that those command lines use. */
  static final List<String> PROGRAMS = List.of("setsid", "unshare", "mount", "setpriv");

  private static final String JAR = "cubby.jar";
  private static final String PROGRAM = "program";
  private static final Path JDK = Path.of(System.getProperty("java.home"));

  private static final List<String> FLAGS =
      List.of(
          // On a heap this small its pauses are short, and it needs no threads or tables of its
          // own.
          "-XX:+UseSerialGC",
          "-XX:+UseCompactObjectHeaders",
          "-XX:-UsePerfData",
          // A call is a long path that runs seldom and mostly waits. So compile it early, and only
          // with the quick compiler: on a small machine the optimising one takes the cores that
          // calls need.
          "-XX:CompileThresholdScaling=0.05",
          "-XX:TieredStopAtLevel=1",
          // A restart loses nothing, where a JVM that limps on would stall its callers.
          "-XX:+ExitOnOutOfMemoryError",
          "--enable-native-access=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow");

  /**
   * The server's user may be unable to reach the JDK or the data directory, as when they lie in a
   * home folder. So both are bound below {@code run}, in a mount namespace that ends with the
   * server. Its temporary folder must allow execution, for SQLite's library; /tmp and /run may not.
   */
  private static final String ENTER_VIEW =
      """
      view=$1 jdk=$2 data=$3 id=$4
      shift 4
      mount --bind -o ro,nosuid,nodev "$jdk" "$view/jdk"
      mount --rbind "$data" "$view/data"
      mount -t tmpfs -o "nosuid,nodev,size=256m,mode=0700,uid=$id,gid=$id" tmpfs "$view/tmp"
      exec setpriv --reuid "$id" --regid "$id" --clear-groups \\
        --inh-caps -all --bounding-set -all --no-new-privs "$@"
      """;

  private final Installation installation;
  private final Path view;

  Jvms(Installation installation) {
    this.installation = installation;
    this.view = installation.run().resolve("view");
  }

  /** Copies the program into the data directory, where a rebuild of the checkout cannot harm it. */
  static void copyProgram(Installation installation) throws IOException {
    Path copy = installation.data().resolve(PROGRAM);
    HostFiles.deleteTree(copy);
    HostFiles.directory(copy, Owner.ROOT, 0755);
    HostFiles.directory(copy.resolve("lib"), Owner.ROOT, 0755);
    Path jar = Self.jar();
    HostFiles.assign(Files.copy(jar, copy.resolve(JAR)), Owner.ROOT, 0644);
    try (DirectoryStream<Path> libraries = Files.newDirectoryStream(jar.resolveSibling("lib"))) {
      for (Path library : libraries) {
        Path target = copy.resolve("lib").resolve(library.getFileName());
        HostFiles.assign(Files.copy(library, target), Owner.ROOT, 0644);
      }
    }
  }

  static Path jar(Path data) {
    return data.resolve(PROGRAM).resolve(JAR);
  }

  /** Root's units run it at each boot, so whoever can change it could become root. */
  static void requireRootsJdk() throws IOException {
    for (Path path = JDK.resolve("bin/java").toRealPath(); path != null; path = path.getParent()) {
      if ((int) Files.getAttribute(path, "unix:uid") != 0) {
        throw CubbyException.invalid(
            "Root's units must not run the JDK in %s, which %s can change."
                .formatted(JDK, Files.getOwner(path)),
            ("Run: sudo cp -r %s /opt/cubby-jdk; sudo CUBBY_JAVA_HOME=/opt/cubby-jdk cubby server"
                    + " install")
                .formatted(Shell.quote(JDK.toString())));
      }
    }
  }

  /** Sets an installation up from this program, and ends. */
  static List<String> setUp(DataDirectory directory) {
    return Stream.of(
            List.of(JDK.resolve("bin/java").toString(), home()),
            FLAGS,
            List.of("-jar", Self.jar().toString(), "server", "run", "setup"),
            List.of("--data", directory.path().toString()))
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Makes its mount points, and returns the installation with its paths as the server sees them.
   */
  Installation makeServerView() throws IOException {
    for (String folder : List.of("", "jdk", "data", "tmp")) {
      HostFiles.directory(view.resolve(folder), Owner.ROOT, 0755);
    }
    return new Installation(
        view.resolve("data"), installation.run(), installation.id(), installation.firstHostId());
  }

  ProcessBuilder worker() {
    ProcessBuilder worker = inOwnSession(asRoot(Role.WORKER, "dev.cubby.worker.WorkerMain"));
    // It keeps the rest, which holds the proxy through which it may have to build the image.
    worker.environment().keySet().removeIf(name -> name.startsWith("CUBBY_"));
    return worker;
  }

  ProcessBuilder server(Settings settings) {
    return inOwnSession(serverCommand(settings));
  }

  /** What a unit runs. */
  List<String> service(Role role) {
    return asRoot(
        role,
        "-Dlogback.configurationFile=" + WorkerMain.LOGGING,
        "dev.cubby.cli.Cubby",
        "server",
        "run",
        role.label(),
        "--data",
        installation.data().toString());
  }

  /** A server that runs on when its input ends. */
  List<String> unwatchedServer(Settings settings) {
    return Stream.concat(serverCommand(settings).stream(), Stream.of("--unwatched")).toList();
  }

  private List<String> asRoot(Role role, String... rest) {
    List<String> command = new ArrayList<>(java(role, JDK, installation.data()));
    command.addAll(List.of(home(), "-Xms16m", "-Xmx256m"));
    command.addAll(List.of(rest));
    return command;
  }

  /** Under sudo this is the caller's home, whose package settings Cubby follows. */
  private static String home() {
    return "-Duser.home=" + System.getProperty("user.home");
  }

  private List<String> serverCommand(Settings settings) {
    long heapKiB = settings.get(Settings.SERVER_HEAP) / 1024;
    List<String> command = new ArrayList<>();
    command.addAll(List.of("env", "-i", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8"));
    command.addAll(List.of("unshare", "--mount", "--propagation", "slave"));
    command.addAll(List.of("sh", "-euc", ENTER_VIEW, "cubby-server"));
    command.addAll(List.of(view.toString(), JDK.toString(), installation.data().toString()));
    command.add(Integer.toString(installation.serverId()));
    command.addAll(java(Role.SERVER, view.resolve("jdk"), view.resolve("data")));
    command.addAll(
        List.of(
            "-Xms" + Math.min(heapKiB, 64 * 1024) + "k",
            "-Xmx" + heapKiB + "k",
            "-Djava.io.tmpdir=" + view.resolve("tmp"),
            "-Duser.home=" + view.resolve("tmp"),
            "dev.cubby.server.ServerMain"));
    return command;
  }

  private List<String> java(Role role, Path jdk, Path data) {
    return Stream.of(
            List.of(jdk.resolve("bin/java").toString(), role.marker(installation)),
            FLAGS,
            List.of("-cp", jar(data).toString()))
        .flatMap(List::stream)
        .toList();
  }

  /** Away from the terminal, so that Ctrl-C reaches only {@code up}, which stops them in order. */
  private static ProcessBuilder inOwnSession(List<String> command) {
    return new ProcessBuilder(Stream.concat(Stream.of("setsid"), command.stream()).toList())
        .directory(Path.of("/").toFile())
        .redirectErrorStream(true);
  }
}
