package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.internal.Json;
import dev.cubby.worker.WorkerMain;
import dev.cubby.worker.linux.Successor;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** What the units and their installation run. Each part is one process, which systemd watches. */
@Command(name = "run", hidden = true)
final class UnitCommand implements Callable<Integer> {
  enum Part {
    SETUP,
    WORKER,
    SERVER
  }

  @Mixin DataOption data = new DataOption();

  @Parameters(paramLabel = "PART")
  Part part = Part.SETUP;

  @Override
  public Integer call() throws InterruptedException {
    try {
      DataDirectory directory = data.directory();
      Rootless.becomeRoot(directory);
      Setup setup = Setup.read(directory, Map.of(), Map.of());
      switch (part) {
        case SETUP -> {
          try (Claim claim = setup.claim()) {
            var _ = setup.install(claim);
          }
        }
        case WORKER -> work(setup);
        case SERVER -> throw serve(setup);
      }
      return 0;
    } catch (IOException e) {
      throw HostFiles.failure("Cubby could not be set up", e);
    }
  }

  private static void work(Setup setup) throws IOException, InterruptedException {
    try (Claim _ = setup.claim()) {
      Installation installation = enter(setup.directory(), Role.WORKER);
      LastingNamespace.record(installation.run());
      WorkerMain.serve(setup.workerLaunch(installation));
      try (DoctorService _ = DoctorService.start(installation, () -> Checks.whileUp(setup))) {
        Thread.currentThread().join();
      }
    }
  }

  private static IOException serve(Setup setup) throws IOException, InterruptedException {
    setup.addresses().requireFree(); // Or client commands would send the owner's key to its holder.
    Installation installation = enter(setup.directory(), Role.SERVER);
    Successor.replaceInput(Json.MAPPER.writeValueAsBytes(setup.serverLaunch(installation)));
    return Successor.become(new Jvms(installation).unwatchedServer(setup.settings()));
  }

  private static Installation enter(DataDirectory directory, Role role)
      throws IOException, InterruptedException {
    Installation installation =
        directory
            .installation()
            .orElseThrow(() ->
                CubbyException.invalid(
                    directory.path() + " holds no installation.",
                    "Run: " + directory.command("server install")));
    Rootless.mountRunFolder(directory, installation);
    Setup.makeFolders(installation);
    role.record(installation, ProcessHandle.current().pid());
    return installation;
  }
}
