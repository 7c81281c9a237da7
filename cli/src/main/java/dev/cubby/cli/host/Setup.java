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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What comes before the worker and the server, whether {@code up} or systemd runs them. */
record Setup(
    DataDirectory directory, Settings settings, @Nullable TlsIdentity tls, Addresses addresses) {
  /** Reads and checks the settings. Flags beat variables, which beat the file. */
  static Setup read(
      DataDirectory directory, Map<String, String> variables, Map<String, String> flags)
      throws IOException {
    Settings settings = directory.settingsFile().load(variables, flags);
    EgressGateway.check(settings);
    return new Setup(
        directory,
        settings,
        TlsIdentity.read(settings, directory.path()).orElse(null),
        Addresses.of(settings));
  }

  /** Makes the data directory if it is new. */
  Claim claim() throws IOException {
    directory.adopt();
    directory.requireNotRestoring();
    return Claim.take(directory);
  }

  /** Checks the machine, prints its warnings, and puts this program and its files in place. */
  Installation install(Claim claim) throws IOException, InterruptedException {
    Installation installation = directory.install();
    Rootless.mountRunFolder(directory, installation);
    claim.stopLeftovers(installation);
    addresses.requireFree();
    requireSoundMachine();
    directory.settingsFile().createIfMissing();
    var _ = ownerKey(installation);
    makeFolders(installation);
    Jvms.copyProgram(installation);
    return installation;
  }

  /** Those of the run folder are gone after a reboot. */
  static void makeFolders(Installation installation) throws IOException {
    Owner server = Owner.serverOf(installation);
    HostFiles.directory(installation.serverData(), server, 0700);
    HostFiles.directory(installation.toolchains(), Owner.ROOT, 0755);
    HostFiles.directory(requireNonNull(installation.run().getParent()), Owner.ROOT, 0755);
    HostFiles.directory(installation.run(), Owner.ROOT, 0755);
    HostFiles.directory(installation.shared(), Owner.ROOT, 0755);
    HostFiles.directory(requireNonNull(installation.gatewaySocket().getParent()), server, 0755);
  }

  Launch workerLaunch(Installation installation) {
    return new Launch(installation, settings.textsWithoutSecrets());
  }

  /** Also offers this machine's package settings to sandboxes, and its URL to client commands. */
  Launch serverLaunch(Installation installation) throws IOException {
    Mirrors mirrors =
        Mirrors.discover(Path.of("/"), Path.of(System.getProperty("user.home")), System.getenv());
    Keyring keyring = KeyringFiles.readOrCreate(installation);
    mirrors.offer(installation.shared(), keyring.authority().certificates());
    RunningStorage.record(installation, settings);
    directory.recordServerUrl(addresses.local());
    return new Launch(
        new Jvms(installation).makeServerView(),
        settings.texts(),
        ownerKey(installation),
        List.copyOf(mirrors.endpoints()),
        mirrors.sandboxEnv(),
        tls,
        keyring);
  }

  boolean isReady() {
    return HealthProbe.ask(addresses.local()).filter(Health::ready).isPresent();
  }

  /** For a server that is ready. */
  String welcome(Installation installation) throws IOException {
    return Welcome.text(
        addresses.advertised(),
        directory,
        installation.ownerKeyFile(),
        System.getProperty("cubby.launcher", "cubby"),
        FirstOwner.link(addresses.local(), OwnerKey.read(installation.ownerKeyFile()))
            .orElse(null));
  }

  private static String ownerKey(Installation installation) throws IOException {
    return OwnerKey.readOrCreate(installation.ownerKeyFile(), Owner.caller(System.getenv()));
  }

  private void requireSoundMachine() {
    List<Finding> findings = new ArrayList<>(Checks.machine(directory));
    findings.addAll(Checks.choices(settings));
    findings.removeIf(finding -> finding.level() == Finding.Level.OK);
    System.err.print(Checks.describe(findings));
    if (Checks.anyFailed(findings)) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "This machine cannot run sandboxes yet.",
          "Fix what is marked FAILED above, then run this again.");
    }
  }
}
