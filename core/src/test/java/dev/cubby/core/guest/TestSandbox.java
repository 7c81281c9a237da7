package dev.cubby.core.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cubby.core.id.ProcessId;
import dev.cubby.core.settings.Installation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;

/** The real guest as PID 1 of fresh namespaces, with no route out. Needs root. */
public final class TestSandbox implements AutoCloseable {
  static final String TOKEN = "token-of-the-test-sandbox";

  private static final int FIRST_HOST_ID = firstHostId();

  /** A build of the guest with sanitizers, which scripts/fuzz names. */
  private static final String SANITIZED = System.getProperty("cubby.sanitized-guest");

  /** Java cannot pass a socket as descriptor 3; Perl is on every Debian system. */
  private static final String LISTEN =
      """
      use Socket; $^F = 3;
      socket(my $s, AF_UNIX, SOCK_STREAM, 0) or die; fileno($s) == 3 or die;
      bind($s, pack_sockaddr_un(shift)) && listen($s, 16) or die $!;
      exec @ARGV
      """;

  private static final String ENTER =
      """
      echo unshared; read -r mapped
      exec unshare --setuid 0 --setgid 0 --mount --net --ipc --pid --fork sh "$@"
      """;

  public enum Option {
    /** Sends 198.18.0.0/16 to the guest's egress port, as the worker's rules do for all. */
    REDIRECT,
    /** Leaves /sys/fs/cgroup an ordinary folder. The limits still apply. */
    HIDE_CGROUPS
  }

  private final TestCgroups cgroups = new TestCgroups();
  private final Path folder;
  private final Guest guest;
  private Process process;

  private TestSandbox() throws IOException {
    folder = Files.createTempDirectory("cubby-guest-test-");
    guest = new SocketGuest(address());
  }

  public static TestSandbox start(Option... options) throws IOException {
    TestSandbox sandbox = new TestSandbox();
    try {
      sandbox.prepareFolder();
      sandbox.launch(List.of(options));
      return sandbox;
    } catch (IOException | RuntimeException | AssertionError e) {
      sandbox.close();
      throw e;
    }
  }

  /** An ordinary user's tests run in a namespace with few ids. */
  private static int firstHostId() {
    try {
      return Files.readString(Path.of("/proc/self/uid_map")).contains("4294967295")
          ? 2_000_000_000
          : 1;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void prepareFolder() throws IOException {
    Files.createDirectories(gatewaySocket().getParent());
    Files.createDirectory(folder.resolve("root"));
    Files.createDirectory(workspace());
    Files.setAttribute(workspace(), "unix:uid", FIRST_HOST_ID);
    Files.setAttribute(workspace(), "unix:gid", FIRST_HOST_ID);
    if (SANITIZED == null) {
      copyResource("/dev/cubby/guest/cubby-guest", folder.resolve("cubby-guest"));
    } else {
      Files.copy(Path.of(SANITIZED), folder.resolve("cubby-guest"));
      Files.setAttribute(Files.createDirectory(findings()), "unix:mode", 0777);
    }
    copyResource("enter-sandbox.sh", folder.resolve("enter-sandbox.sh"));
    for (String name : List.of("", "host", "host/gateway", "cubby-guest", "enter-sandbox.sh")) {
      Files.setPosixFilePermissions(
          folder.resolve(name), PosixFilePermissions.fromString("rwxr-xr-x"));
    }
  }

  private static void copyResource(String name, Path target) throws IOException {
    try (InputStream resource = TestSandbox.class.getResourceAsStream(name)) {
      Files.copy(resource, target);
    }
  }

  private void launch(List<Option> options) throws IOException {
    cgroups.create(folder.getFileName().toString());
    List<String> argv = new ArrayList<>(List.of("perl", "-e", LISTEN, address().socket()));
    argv.addAll(List.of("unshare", "--user", "--keep-caps", "sh", "-c", ENTER, "sh"));
    argv.addAll(List.of(folder + "/enter-sandbox.sh", folder.toString()));
    argv.add(options.contains(Option.REDIRECT) ? "redirect" : "offline");
    if (!options.contains(Option.HIDE_CGROUPS)) {
      cgroups.mountPoints().forEach((from, to) -> argv.addAll(List.of(from + "", to + "")));
    }
    ProcessBuilder builder = new ProcessBuilder(argv).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().put("PATH", "/usr/bin:/bin");
    builder.environment().put("CUBBY_TOKEN", TOKEN);
    Path log = folder.resolve("log");
    process = builder.redirectError(log.toFile()).start();

    assertThat(process.inputReader().readLine()).as(Files.readString(log)).isEqualTo("unshared");
    for (String map : List.of("uid_map", "gid_map")) {
      Files.writeString(
          Path.of("/proc/" + process.pid(), map),
          "0 " + FIRST_HOST_ID + " " + Installation.SANDBOX_IDS);
    }
    cgroups.add(process.pid());
    process.outputWriter().append("mapped\n").close();
    try {
      guest.processes();
    } catch (RuntimeException e) {
      throw new IOException("The guest did not start: " + Files.readString(log), e);
    }
  }

  Guest guest() {
    return guest;
  }

  public GuestAddress address() {
    return new GuestAddress(folder.resolve("socket").toString(), TOKEN);
  }

  Path gatewaySocket() {
    return folder.resolve("host/gateway/socket");
  }

  /** The host's view of /workspace. */
  public Path workspace() {
    return folder.resolve("workspace");
  }

  /** The host's view of the guest's folder in /proc. */
  Path proc() {
    return Path.of("/proc/" + process.children().findFirst().orElseThrow().pid());
  }

  Run spawn(Script script) {
    ProcessId id = ProcessId.random();
    return new Run(id, guest.spawn(id, script.command()));
  }

  /** Runs a script until its whole tree is gone, and releases it. */
  Run run(Script script) {
    return spawn(script).finish();
  }

  /** The output of a script that must succeed. */
  String output(Script script) {
    Run run = run(script);
    assertThat(run.exit().code()).as(run.stderr()).isZero();
    return run.stdout();
  }

  public String output(String script) {
    return output(Script.of(script));
  }

  static void eventually(Callable<Boolean> condition) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(60))
        .until(condition);
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      if (process.children().map(ProcessHandle::destroyForcibly).noneMatch(killed -> killed)) {
        process.destroyForcibly();
      }
      process.onExit().join();
    }
    cgroups.close();
    String reports = Files.exists(findings()) ? readFindings() : "";
    PathUtils.deleteDirectory(folder);
    assertThat(reports).as("what the sanitizers found in the guest").isEmpty();
  }

  private Path findings() {
    return folder.resolve("findings");
  }

  private String readFindings() throws IOException {
    StringBuilder reports = new StringBuilder();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(findings())) {
      for (Path file : files) {
        reports.append(Files.readString(file, ISO_8859_1));
      }
    }
    return reports.toString();
  }
}
