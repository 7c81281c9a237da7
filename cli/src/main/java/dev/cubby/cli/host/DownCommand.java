package dev.cubby.cli.host;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.Teardown;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Stops all that an installation runs. */
@Command(
    name = "down",
    header = "Stop Cubby and every sandbox, keeping their disks.",
    description =
        "Ends all processes and unmounts everything. After the next cubby up the sandboxes are"
            + " parked, and a command wakes one with its files. Safe to repeat.")
public final class DownCommand implements Callable<Integer> {
  @Mixin DataOption data = new DataOption();

  @Option(
      names = "--delete-data",
      description =
          "Also delete the directory that --data names, with every disk, snapshot and key. Without"
              + " root, rm cannot.")
  boolean deleteData;

  @Override
  public Integer call() throws InterruptedException {
    if (deleteData && data.data == null) {
      throw CubbyException.invalid(
          "--delete-data deletes only a directory that is named.", "Add --data DIR.");
    }
    try {
      DataDirectory directory = data.directory();
      Optional<Installation> installation = directory.installation();
      if (installation.isEmpty()) {
        System.out.printf("Nothing to stop: %s holds no installation.%n", directory.path());
        return 0;
      }
      Units units = new Units();
      if (Rootless.ids().isEmpty() && units.serve(directory)) {
        if (deleteData) {
          units.uninstall();
        } else {
          units.stop();
        }
      }
      Rootless.becomeRoot(directory);
      Rootless.mountRunFolder(directory, installation.get());
      try (Claim claim = claim(directory, installation.get())) {
        claim.stopLeftovers(installation.get());
        directory.forgetServerUrl();
        Teardown.run(installation.get());
        HostFiles.deleteTree(
            Rootless.ids().isPresent() ? directory.ownRunFolder() : installation.get().run());
        if (deleteData) {
          directory.delete();
        }
      }
      System.out.printf(
          deleteData
              ? "Cubby is down, and %s is deleted.%n"
              : "Cubby is down. The disks are kept in %s.%n",
          directory.path());
      return 0;
    } catch (IOException e) {
      throw HostFiles.failure("Cubby could not be stopped", e);
    }
  }

  private static Claim claim(DataDirectory directory, Installation installation)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    // The holder may be another `down`, or an `up` that has yet to record its pid.
    do {
      Optional<Claim> claim = Claim.tryTake(directory);
      if (claim.isPresent()) {
        return claim.get();
      }
      Optional<ProcessHandle> up = Role.UP.find(installation);
      if (up.isPresent()) {
        Role.UP.stop(up.get());
      }
      Thread.sleep(50);
    } while (System.nanoTime() - deadline < 0);
    throw new CubbyException(
        ErrorCode.CONFLICT,
        "Another cubby command has held %s for a minute.".formatted(directory.lockFile()),
        "Find it with lslocks, end it, and run this again.");
  }
}
