package dev.cubby.cli.host;

import static java.util.Objects.requireNonNull;

import dev.cubby.cli.host.HostFiles.Owner;
import dev.cubby.core.egress.EgressGateway;
import dev.cubby.core.mirror.Mirrors;
import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Keyring;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.core.settings.TlsIdentity;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Health;
import dev.cubby.worker.Finding;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Sets an installation up, and runs it in the foreground. */
@Command(
    name = "up",
    header = "Set up and run Cubby on this machine.",
    description = {
      "Runs the worker and the server in the foreground, and prints how to sign in and to connect"
          + " an agent. The first run builds the sandbox image and writes DIR/owner.key and"
          + " DIR/cubby.conf.",
      "Ctrl-C or SIGTERM leaves sandboxes running; cubby down stops them too."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  cubby up",
      "  cubby up --listen 0.0.0.0 --public-url http://devbox.lan:7700",
      "  cubby up --public-url https://cubby.example.com"
    })
public final class UpCommand implements Callable<Integer> {
  private final Map<String, String> flags = new HashMap<>();

  @Mixin DataOption data = new DataOption();

  @Option(names = "--port", paramLabel = "N", description = "The port. Default: 7700.")
  void port(String text) {
    flags.put(Settings.PORT.key(), text.strip());
  }

  @Option(
      names = "--listen",
      paramLabel = "ADDR",
      description = "The address to listen on; 0.0.0.0 for all. Default: 127.0.0.1.")
  void listen(String text) {
    flags.put(Settings.LISTEN.key(), text.strip());
  }

  @Option(
      names = "--public-url",
      paramLabel = "URL",
      description = "The URL at which callers reach Cubby through a proxy or a LAN name.")
  void publicUrl(String text) {
    flags.put(Settings.PUBLIC_URL.key(), text.strip());
  }

  @Override
  public Integer call() throws InterruptedException {
    HostFiles.requireRoot("up");
    try {
      DataDirectory directory = data.directory();
      Settings settings = directory.settingsFile().load(System.getenv(), flags);
      EgressGateway.check(settings);
      TlsIdentity tls = TlsIdentity.read(settings, directory.path()).orElse(null);
      Addresses addresses = Addresses.of(settings);
      directory.adopt();
      try (Claim claim = claim(directory)) {
        Installation installation = directory.install();
        claim.stopLeftovers(installation);
        addresses.requireFree();
        requireSoundMachine(directory, addresses);
        directory.settingsFile().createIfMissing();
        String key =
            OwnerKey.readOrCreate(installation.ownerKeyFile(), Owner.caller(System.getenv()));
        makeFolders(installation);
        directory.recordServerUrl(addresses.local());
        Supplier<String> welcome =
            () ->
                Welcome.text(
                    addresses.advertised(),
                    directory,
                    installation.ownerKeyFile(),
                    System.getProperty("cubby.launcher", "cubby"),
                    FirstOwner.link(addresses.local(), key).orElse(null));
        throw serve(
            directory,
            installation,
            supervisor(installation, settings, key, tls),
            addresses,
            welcome);
      }
    } catch (IOException e) {
      throw HostFiles.failure("Cubby could not be set up", e);
    }
  }

  private static Claim claim(DataDirectory directory) throws IOException {
    Optional<Claim> claim = Claim.tryTake(directory);
    if (claim.isEmpty()) {
      String where = directory.serverUrl().map(url -> ", at " + url).orElse("");
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Cubby is already running on %s%s.".formatted(directory.path(), where),
          "Use that one, or stop it with: " + directory.command("down"));
    }
    return claim.get();
  }

  private static void requireSoundMachine(DataDirectory directory, Addresses addresses) {
    List<Finding> findings = new ArrayList<>(Checks.machine(directory));
    findings.add(Checks.exposure(addresses));
    findings.removeIf(finding -> finding.level() == Finding.Level.OK);
    System.err.print(Checks.describe(findings));
    if (Checks.anyFailed(findings)) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "This machine cannot run sandboxes yet.",
          "Fix what is marked FAILED above, then run this again.");
    }
  }

  private static void makeFolders(Installation installation) throws IOException {
    Owner server = Owner.serverOf(installation);
    HostFiles.directory(installation.serverData(), server, 0700);
    HostFiles.directory(installation.toolchains(), Owner.ROOT, 0755);
    HostFiles.directory(requireNonNull(installation.run().getParent()), Owner.ROOT, 0755);
    HostFiles.directory(installation.run(), Owner.ROOT, 0755);
    HostFiles.directory(installation.shared(), Owner.ROOT, 0755);
    HostFiles.directory(requireNonNull(installation.gatewaySocket().getParent()), server, 0755);
  }

  private static Supervisor supervisor(
      Installation installation, Settings settings, String key, @Nullable TlsIdentity tls)
      throws IOException {
    Mirrors mirrors =
        Mirrors.discover(Path.of("/"), Path.of(System.getProperty("user.home")), System.getenv());
    Keyring keyring = KeyringFiles.readOrCreate(installation);
    mirrors.offer(installation.shared(), keyring.authority().certificates());
    Jvms jvms = Jvms.prepare(installation);
    Launch worker = new Launch(installation, settings.textsWithoutSecrets());
    Launch server =
        new Launch(
            jvms.seenByServer(),
            settings.texts(),
            key,
            List.copyOf(mirrors.endpoints()),
            mirrors.sandboxEnv(),
            tls,
            keyring);
    return new Supervisor(
        new Child(Role.WORKER, installation, jvms.worker(), worker, System.err),
        new Child(Role.SERVER, installation, jvms.server(settings), server, System.err));
  }

  /** Returns only a failure: a signal ends this process through the shutdown hook. */
  private static RuntimeException serve(
      DataDirectory directory,
      Installation installation,
      Supervisor supervisor,
      Addresses addresses,
      Supplier<String> welcome)
      throws IOException, InterruptedException {
    Role.UP.record(installation, ProcessHandle.current().pid());
    Thread onSignal = new Thread(() -> stopAndHalt(directory, installation, supervisor));
    Runtime.getRuntime().addShutdownHook(onSignal);
    // Holding the file open is what proves to `down` that the pid in it is still ours.
    try (var _ = FileChannel.open(Role.UP.pidFile(installation));
        var _ = DoctorService.start(installation, () -> Checks.whileUp(directory, addresses))) {
      supervisor.start();
      supervisor.awaitReady(
          () -> HealthProbe.ask(addresses.local()).filter(Health::ready).isPresent());
      System.out.print(welcome.get());
      return supervisor.awaitFailure();
    } finally {
      Runtime.getRuntime().removeShutdownHook(onSignal);
      stop(directory, installation, supervisor);
    }
  }

  private static void stopAndHalt(
      DataDirectory directory, Installation installation, Supervisor supervisor) {
    try {
      stop(directory, installation, supervisor);
    } catch (IOException | InterruptedException | CubbyException e) {
      System.err.println("Cubby did not stop cleanly: " + e.getMessage());
      return;
    }
    System.err.println("The server and the worker have stopped.");
    // A stop on request is a success, where the JVM would exit with 128 plus the signal.
    Runtime.getRuntime().halt(0);
  }

  private static void stop(
      DataDirectory directory, Installation installation, Supervisor supervisor)
      throws IOException, InterruptedException {
    directory.forgetServerUrl();
    supervisor.stop();
    Files.deleteIfExists(Role.UP.pidFile(installation));
  }
}
