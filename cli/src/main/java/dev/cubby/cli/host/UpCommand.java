package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Launch;
import dev.cubby.core.settings.Settings;
import dev.cubby.sdk.CubbyException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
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
      "Without sudo it runs rootless, and says what it then cannot enforce.",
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
    try {
      DataDirectory directory = data.directory();
      Rootless.becomeRoot(directory);
      Setup setup = Setup.read(directory, System.getenv(), flags);
      try (Claim claim = setup.claim()) {
        Installation installation = setup.install(claim);
        LastingNamespace.record(installation.run());
        throw serve(setup, installation, supervisor(setup, installation));
      }
    } catch (IOException e) {
      throw HostFiles.failure("Cubby could not be set up", e);
    }
  }

  private static Supervisor supervisor(Setup setup, Installation installation) throws IOException {
    Jvms jvms = new Jvms(installation);
    Launch worker = setup.workerLaunch(installation);
    Launch server = setup.serverLaunch(installation);
    return new Supervisor(
        new Child(Role.WORKER, installation, jvms.worker(), worker, System.err),
        new Child(Role.SERVER, installation, jvms.server(setup.settings()), server, System.err));
  }

  /** Returns only a failure: a signal ends this process through the shutdown hook. */
  private static RuntimeException serve(
      Setup setup, Installation installation, Supervisor supervisor)
      throws IOException, InterruptedException {
    DataDirectory directory = setup.directory();
    Role.UP.record(installation, ProcessHandle.current().pid());
    Thread onSignal = new Thread(() -> stopAndHalt(directory, installation, supervisor));
    Runtime.getRuntime().addShutdownHook(onSignal);
    // Holding the file open is what proves to `down` that the pid in it is still ours.
    try (var _ = FileChannel.open(Role.UP.pidFile(installation));
        var _ = DoctorService.start(installation, () -> Checks.whileUp(setup))) {
      supervisor.start();
      supervisor.awaitReady(setup::isReady);
      System.out.print(setup.welcome(installation));
      System.out.println(
          "Ctrl-C stops the server and leaves sandboxes running. To stop those too: "
              + directory.command("down"));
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
