package dev.cubby.cli.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cubby.core.egress.EgressGateway;
import dev.cubby.core.runtime.Storage;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.Health;
import dev.cubby.sdk.Problem;
import dev.cubby.worker.Finding;
import dev.cubby.worker.Finding.Level;
import dev.cubby.worker.HostChecks;
import dev.cubby.worker.oci.QemuCheck;
import dev.cubby.worker.rpc.WorkerClient;
import java.io.IOException;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What {@code doctor} shows and {@code up} insists on. */
final class Checks {
  private static final Pattern NAMESERVER = Pattern.compile("(?m)^[ \\t]*nameserver[ \\t]+(\\S+)");

  private Checks() {}

  /** The checks that need no installation. */
  static List<Finding> machine(DataDirectory directory) {
    List<Finding> findings = new ArrayList<>();
    findings.add(ok("jdk", Runtime.version() + " in " + System.getProperty("java.home")));
    findings.add(programs("server isolation", Jvms.PROGRAMS, Level.FAILED));
    // Only a warning, because an image that is already built needs neither.
    findings.add(programs("image tools", List.of("mmdebstrap", "zstd"), Level.WARNING));
    findings.add(resolver(Path.of("/etc/resolv.conf")));
    HostChecks.run(directory.path()).stream()
        .map(Checks::excuseNotBeingRoot)
        .forEach(findings::add);
    return findings;
  }

  /** All of them, as a running {@code up} makes them: it has read its settings already. */
  static List<Finding> whileUp(Setup setup) {
    return Stream.of(
            machine(setup.directory()), choices(setup.settings()), processes(setup.directory()))
        .flatMap(List::stream)
        .toList();
  }

  static List<Finding> settings(DataDirectory directory, Map<String, String> environment) {
    try {
      Settings settings = directory.settingsFile().load(environment, Map.of());
      EgressGateway.check(settings);
      Set<String> changed = new TreeSet<>(settings.texts().keySet());
      List<Finding> findings = new ArrayList<>(choices(asRunning(settings, directory)));
      findings.addFirst(
          ok(
              "settings",
              changed.isEmpty() ? "All defaults." : "Set: " + String.join(", ", changed)));
      return findings;
    } catch (CubbyException e) {
      return List.of(failed("settings", e));
    } catch (IOException e) {
      return List.of(failed("settings", HostFiles.failure("They could not be read", e)));
    }
  }

  /** {@code up --port} is in no file, but the URL that it recorded has the port. */
  private static Settings asRunning(Settings settings, DataDirectory directory) throws IOException {
    Map<String, String> texts = new HashMap<>(settings.texts());
    directory
        .serverUrl()
        .ifPresent(url -> texts.put(Settings.PORT.key(), Integer.toString(url.getPort())));
    return new Settings(texts);
  }

  /** What the owner's settings give up. */
  static List<Finding> choices(Settings settings) {
    List<Finding> findings = new ArrayList<>(List.of(exposure(Addresses.of(settings))));
    if (QemuCheck.emulates(settings)) {
      findings.add(
          new Finding(
              "emulation",
              Level.WARNING,
              "Virtual machines are emulated. They are slow, and only as safe as the container"
                  + " around each.",
              "On a machine with KVM, set microvm.accelerator to kvm."));
    }
    return findings;
  }

  static Finding exposure(Addresses addresses) {
    String name = "network";
    URI url = addresses.advertised();
    boolean loopback = addresses.listen().isLoopbackAddress();
    if (addresses.secure()) {
      return ok(name, "Cubby serves TLS, and is reached at " + url);
    }
    if (loopback && (addresses.publicUrl().isEmpty() || url.getScheme().equals("https"))) {
      return ok(name, "Cubby listens on this machine only, and is reached at " + url);
    }
    return new Finding(
        name,
        Level.WARNING,
        loopback
            ? "%s is plain HTTP, so API keys travel unencrypted.".formatted(url)
            : "Port %d is open to the network as plain HTTP, so API keys travel unencrypted."
                .formatted(addresses.port()),
        "Unless you trust that network, listen on 127.0.0.1 behind a TLS proxy, and give the"
            + " proxy's https URL as --public-url; or set tls.certificate and tls.key.");
  }

  /** Whether the server and the worker answer. */
  static List<Finding> processes(DataDirectory directory) {
    try {
      Optional<Installation> installation = directory.installation();
      Optional<URI> url = directory.serverUrl();
      if (installation.isEmpty()
          || url.isEmpty()
          || !Files.exists(Role.SERVER.pidFile(installation.get()))) {
        String remedy = "Start it with: " + directory.command("up");
        return List.of(new Finding("server", Level.WARNING, "Cubby is not running.", remedy));
      }
      String remedy =
          "Read the output of cubby up, or cubby server logs. If it has ended: "
              + directory.command("up");
      List<Finding> findings = new ArrayList<>(List.of(server(url.get(), remedy)));
      // Others cannot connect to it; for them, a server that is ready vouches for the worker.
      if (HostFiles.isRoot()) {
        Finding worker = worker(installation.get(), remedy);
        findings.add(worker);
        if (worker.level() == Level.OK) {
          findings.add(disks(installation.get()));
        }
      }
      return findings;
    } catch (CubbyException e) {
      return List.of(failed("data directory", e));
    } catch (IOException e) {
      return List.of(failed("data directory", HostFiles.failure("It could not be read", e)));
    }
  }

  static Finding resolver(Path file) {
    String name = "resolver";
    try {
      List<String> servers =
          NAMESERVER
              .matcher(Files.readString(file, ISO_8859_1))
              .results()
              .map(line -> line.group(1))
              .toList();
      if (!servers.isEmpty()) {
        return ok(name, "Sandboxes' names are resolved through " + String.join(", ", servers));
      }
      return noResolver(file + " names no server.");
    } catch (IOException _) {
      return noResolver(file + " cannot be read.");
    }
  }

  static boolean anyFailed(List<Finding> findings) {
    return findings.stream().anyMatch(finding -> finding.level() == Level.FAILED);
  }

  static String describe(List<Finding> findings) {
    StringBuilder text = new StringBuilder();
    for (Finding finding : findings) {
      text.append("%-8s %s: %s\n".formatted(finding.level(), finding.name(), finding.detail()));
      if (finding.remedy() != null) {
        text.append("%-8s %s\n".formatted("", finding.remedy()));
      }
    }
    return text.toString();
  }

  /**
   * {@code cubby up} becomes some kind of root by itself, so this only means that checks were left
   * out.
   */
  private static Finding excuseNotBeingRoot(Finding finding) {
    return finding.name().equals("root") && finding.level() == Level.FAILED
        ? new Finding("root", Level.WARNING, finding.detail(), "For those: sudo cubby doctor")
        : finding;
  }

  private static Finding noResolver(String why) {
    return new Finding(
        "resolver",
        Level.WARNING,
        why + " Sandboxes can reach only the names that this machine resolves without it.",
        "Add a nameserver line, in a file that every user can read.");
  }

  private static Finding programs(String name, List<String> programs, Level whenMissing) {
    List<String> folders = List.of(System.getenv().getOrDefault("PATH", "").split(":", -1));
    List<String> missing = new ArrayList<>(programs);
    missing.removeIf(program ->
        folders.stream().anyMatch(folder -> Files.isExecutable(Path.of(folder, program))));
    if (missing.isEmpty()) {
      return ok(name, "Found " + String.join(", ", programs) + ".");
    }
    return new Finding(
        name,
        whenMissing,
        "Not installed: " + String.join(", ", missing) + ".",
        "Run cubby up, which installs what is missing on Debian and Ubuntu.");
  }

  private static Finding server(URI url, String remedy) {
    Optional<Health> health = HealthProbe.ask(url);
    if (health.isEmpty()) {
      return new Finding("server", Level.FAILED, "It does not answer at " + url, remedy);
    }
    if (health.get().ready()) {
      return ok("server", "It answers at %s, and sandboxes can start.".formatted(url));
    }
    Problem problem = health.get().problem();
    String detail = "It answers at %s, but sandboxes cannot start.".formatted(url);
    return problem == null
        ? new Finding("server", Level.FAILED, detail, remedy)
        : new Finding("server", Level.FAILED, detail + " " + problem.message(), problem.next());
  }

  private static Finding worker(Installation installation, String remedy) {
    Path socket = installation.workerSocket();
    try (var _ = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
      return ok("worker", "It answers on " + socket);
    } catch (IOException _) {
      return new Finding("worker", Level.FAILED, "It does not answer on " + socket, remedy);
    }
  }

  private static Finding disks(Installation installation) {
    Storage storage;
    try {
      storage = WorkerClient.of(installation).disks().storage();
    } catch (CubbyException e) {
      return failed("disks", e);
    }
    String detail =
        "The %s driver keeps them, with %s quotas."
            .formatted(storage.driver(), storage.hardQuota() ? "hard" : "polled");
    if (storage.poolBytes() > 0) {
      detail +=
          " Its pool of %s has %s free."
              .formatted(Texts.bytes(storage.poolBytes()), Texts.bytes(storage.poolFreeBytes()));
    }
    return storage.caveat() == null
        ? ok("disks", detail)
        : new Finding("disks", Level.WARNING, detail, storage.caveat());
  }

  private static Finding ok(String name, String detail) {
    return new Finding(name, Level.OK, detail, null);
  }

  static Finding failed(String name, CubbyException cause) {
    return new Finding(name, Level.FAILED, cause.problem().message(), cause.next());
  }
}
